apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
immutable: true
data: {colour: blue, app.properties: "size=3\nmode=fast\n"}
binaryData: {logo: aGVsbG8=}
---
apiVersion: v1
kind: Secret
metadata: {name: credentials}
type: Opaque
data: {token: c2FtcGxl}
stringData: {user: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: archive}
spec:
  accessModes: [ReadWriteOnce]
  volumeMode: Filesystem
  storageClassName: archive
  selector: {matchLabels: {speed: slow}}
  resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: mutant-disk}
spec:
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: archive
  local: {path: /mnt/disk}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: mutant-fast}
provisioner: disks.example.com
parameters: {type: ssd}
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
