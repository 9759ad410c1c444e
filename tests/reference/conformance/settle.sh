# shellcheck shell=bash
# Runs on both sides at the start of each generated session.

snapshot() {
  kubectl get deploy,rs,sts,ds,pods,pvc -o jsonpath='{range .items[*]}{.kind} {.metadata.name} {.metadata.generation} {.status.observedGeneration} {.status.replicas} {.status.availableReplicas} {.status.numberAvailable} deleted={.metadata.deletionTimestamp} {.spec.containers[0].image} {.status.phase} node={.spec.nodeName} ready={.status.containerStatuses[0].ready} {.status.containerStatuses[0].state.waiting.reason}{"\n"}{end}'
}

# Returns once nothing is starting or stopping, and nothing has changed for three looks.
settle() {
  local before='' now same=0
  for _ in $(seq 80); do
    sleep 2
    now=$(snapshot | sed 's/ErrImagePull/ImagePullBackOff/')
    if [ "$now" != "$before" ] ||
      echo "$now" | grep -qE 'deleted=2|ContainerCreating|node=node-. ready= |demo:v.* ready=false|^PersistentVolumeClaim.*Pending'; then
      same=0
    else
      same=$((same + 1))
    fi
    [ "$same" = 2 ] && return
    before=$now
  done
  echo "never settled"
}

# Pods of one template are alike, so this picks the same kind of pod on both sides. $1 is head or tail.
some_pod() {
  kubectl get pods -l app=web --no-headers -o custom-columns='I:.spec.containers[0].image,P:.status.phase,E:.spec.containers[0].env[0].value,T:.metadata.labels.tier,N:.metadata.name' |
    sort | "$1" -n 1 | awk '{print $NF}'
}
