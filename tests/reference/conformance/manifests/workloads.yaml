apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {app.kubernetes.io/name: shop}
  annotations: {kubernetes.io/change-cause: first release}
spec:
  replicas: 1
  minReadySeconds: 5
  progressDeadlineSeconds: 120
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}, annotations: {example.com/scrape: "true"}}
    spec:
      terminationGracePeriodSeconds: 20
      containers:
        - name: shop
          image: demo:v1
          imagePullPolicy: IfNotPresent
          ports: [{name: http, containerPort: 8080, protocol: TCP}]
          resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {cpu: 500m, memory: 128Mi}}
          readinessProbe: {httpGet: {path: /ready, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: ready}]}, periodSeconds: 5, successThreshold: 2}
          livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 10, failureThreshold: 3, terminationGracePeriodSeconds: 5}
          startupProbe: {exec: {command: ["true"]}, timeoutSeconds: 2}
          lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: [sh, -c, "true"]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 0
  paused: false
  strategy: {type: Recreate}
  selector:
    matchExpressions: [{key: app, operator: In, values: [worker]}]
  template:
    metadata: {labels: {app: worker}}
    spec:
      serviceAccountName: default
      imagePullSecrets: [{name: registry}]
      containers:
        - name: worker
          image: ghcr.io/example/worker:2.1
          command: [worker]
          args: [--queue, jobs]
          workingDir: /srv
          env:
            - {name: MODE, value: batch}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: LIMIT, valueFrom: {resourceFieldRef: {containerName: worker, resource: limits.memory, divisor: 1Mi}}}
            - {name: COLOUR, valueFrom: {configMapKeyRef: {name: settings, key: colour, optional: true}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: credentials, key: token}}}
          envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: credentials}}]
          livenessProbe: {grpc: {port: 9090, service: health}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  replicas: 0
  minReadySeconds: 2
  revisionHistoryLimit: 5
  ordinals: {start: 1}
  podManagementPolicy: OrderedReady
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers:
        - name: store
          image: redis:7
          volumeMounts: [{name: data, mountPath: /data, subPath: redis}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: standard, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  minReadySeconds: 3
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      priorityClassName: system-node-critical
      nodeSelector: {example.com/agent: wanted}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        - {key: pool, operator: Equal, value: spot, effect: NoExecute, tolerationSeconds: 60}
      containers:
        - name: agent
          image: quay.io/example/agent:1
          ports: [{containerPort: 9100, hostPort: 9100}]
          securityContext: {privileged: true}
          volumeMounts: [{name: logs, mountPath: /logs, readOnly: true, mountPropagation: HostToContainer}]
      volumes: [{name: logs, hostPath: {path: /var/log, type: Directory}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: spread}
spec:
  replicas: 0
  selector: {matchLabels: {app: spread}}
  template:
    metadata: {labels: {app: spread}}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: spread}}}
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm: {topologyKey: zone, namespaces: [cache], labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}
      topologySpreadConstraints:
        - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, matchLabelKeys: [version], labelSelector: {matchLabels: {app: spread}}}
      containers: [{name: app, image: "demo:v1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: import}
spec:
  suspend: true
  completions: 4
  parallelism: 2
  completionMode: Indexed
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 300
  ttlSecondsAfterFinished: 60
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: import, operator: In, values: [2, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: import, image: busybox, command: [echo, done]}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "30 2 * * 1-5"
  timeZone: Europe/Paris
  suspend: true
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 100
  successfulJobsHistoryLimit: 2
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: report, image: "busybox:1.36", args: [date]}]
