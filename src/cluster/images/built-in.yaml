# Every profile that matches an image applies, the later over the earlier. docs/images.md has the format.
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo}, spec: {
  image: demo, ports: [8080], otherPathsStatus: 404, paths: [
    {path: /},
    {path: /ready, status: 503, whileFileExists: /tmp/unready}, {path: /ready},
    {path: /healthz, status: 500, whileFileExists: /tmp/unhealthy}, {path: /healthz}]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-slow}, spec: {image: "demo:slow", startupSeconds: 20}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-unready}, spec: {image: "demo:unready", paths: [{path: /ready, status: 503}]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-errors}, spec: {image: "demo:errors", paths: [{path: /, status: 500}]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-crash}, spec: {image: "demo:crash", crashAfterSeconds: 2}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-hang}, spec: {image: "demo:hang", hangAfterSeconds: 20}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-graceful}, spec: {image: "demo:graceful", shutdownSeconds: 10}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: demo-stubborn}, spec: {image: "demo:stubborn", ignoresSigterm: true}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: nginx}, spec: {
  image: nginx, ports: [80], otherPathsStatus: 404, paths: [{path: /}], configurationPaths: [/etc/nginx, /usr/share/nginx]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: nginx-page}, spec: {image: nginx*, indexFile: /usr/share/nginx/html/index.html}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: mysql}, spec: {image: mysql, ports: [3306], mysql: Server}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: redis}, spec: {image: redis, ports: [6379]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: pause}, spec: {image: pause, ports: []}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: busybox}, spec: {image: busybox, command: [sh]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: alpine}, spec: {image: alpine, command: [sh]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: not-found}, spec: {image: "*:not-found", pullError: NotFound}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: private}, spec: {image: private/*, pullError: Unauthorized}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: multitool}, spec: {image: network-multitool, mysql: Client}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: spring-boot}, spec: {
  image: spring-boot, ports: [8080], startupSeconds: 25, requestMilliseconds: 400, finishesRequests: true,
  dependsOn: [$(SPRING_DATASOURCE_URL)], otherPathsStatus: 404, paths: [
    {path: /}, {path: /actuator/health/liveness}, {path: /actuator/health/readiness},
    {path: /actuator/health, status: 503, whileDependencyDown: true}, {path: /actuator/health}]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: spring-boot-immediate}, spec: {
  image: spring-boot, whenEnv: SERVER_SHUTDOWN=immediate, finishesRequests: false}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: ledger}, spec: {image: "ledger:v1", schemaVersions: [1, 2]}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: ledger-breaking}, spec: {image: "ledger:breaking", schemaVersions: [3], migratesTo: 3}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: ledger-expand}, spec: {image: "ledger:expand", schemaVersions: [2, 3], migratesTo: 2}}
---
{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: ledger-contract}, spec: {image: "ledger:contract", schemaVersions: [3], migratesTo: 3}}
