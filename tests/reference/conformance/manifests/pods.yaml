apiVersion: v1
kind: Pod
metadata: {name: hardened, labels: {app: hardened}, finalizers: []}
spec:
  schedulingGates: [{name: example.com/wait}]
  automountServiceAccountToken: false
  restartPolicy: Always
  activeDeadlineSeconds: 600
  hostname: hardened
  subdomain: pods
  os: {name: linux}
  hostAliases: [{ip: 192.0.2.7, hostnames: [db.example]}]
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example], options: [{name: ndots, value: "2"}]}
  readinessGates: [{conditionType: example.com/registered}]
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  containers:
    - name: app
      image: nginx:1.28
      terminationMessagePolicy: FallbackToLogsOnError
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      resources: {limits: {cpu: 100m, memory: 64Mi, ephemeral-storage: 1Gi}}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        runAsUser: 101
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        seccompProfile: {type: Localhost, localhostProfile: profiles/app.json}
        appArmorProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Pod
metadata: {name: mounts}
spec:
  schedulingGates: [{name: example.com/wait}]
  initContainers:
    - {name: prepare, image: busybox, command: [touch, /work/ready], volumeMounts: [{name: work, mountPath: /work}]}
    - {name: proxy, image: "demo:v1", restartPolicy: Always, readinessProbe: {tcpSocket: {port: 8080}}}
  containers:
    - name: app
      image: nginx
      volumeMounts: [{name: settings, mountPath: /etc/app}, {name: data, mountPath: /data}]
  volumes:
    - {name: work, emptyDir: {medium: Memory, sizeLimit: 10Mi}}
    - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: colour, path: colour.txt, mode: 256}]}}
    - {name: keys, secret: {secretName: credentials, optional: true}}
    - {name: data, persistentVolumeClaim: {claimName: data, readOnly: true}}
    - {name: facts, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - {name: share, nfs: {server: files.example, path: /exports}}
    - name: all
      projected:
        sources:
          - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}
          - configMap: {name: settings, items: [{key: colour, path: colour}]}
    - {name: vault, csi: {driver: secrets.example.com}}
    - name: scratch
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
