# Rollout Lab session, version 1, seed 18446744073709551615
# Replay it with: rollout-lab run FILE
cat >'web.yaml' <<'EOF'
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: demo:v1
        readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2}
EOF
kubectl apply -f web.yaml
sleep 10
cat >'note' <<'EOF'
it's $HOME
EOF
printf %s 'no line end' >'scratch'
kubectl delete pod web-6d68b6fb99-8x8wf
sleep 9.846
{
sleep 1.250
printf %s '세계
'
} | {
while read name; do echo hello $name; done
}
rm -f -- 'scratch'
{
kubectl get pods --watch
} & job9=$!
sleep 8.750
kubectl set image deployment/web web=demo:v2; kubectl rollout status deployment/web
sleep 17.213
kill $job9
kubectl get pod nope
sleep 1
kubectl scale deployment/web --replicas=3
sleep 9
cat >'next.yaml' <<'EOF'
# half-typed
EOF
