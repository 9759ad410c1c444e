//! How long things take, in milliseconds. Each figure was read off `kubectl get --watch` on an idle reference
//! cluster, or is the Kubernetes default that it names.

use crate::manifest::time::{MINUTE, SECOND, Time};

/// One kubectl call: 35 to 67 ms for a read, 220 ms for an apply.
pub const KUBECTL: Time = 100;
/// A write reaches a controller, which writes in turn: 7 to 24 ms.
pub const CONTROLLER: Time = 10;
/// From a pod's creation to its binding: 7 to 43 ms.
pub const SCHEDULING: Time = 20;
/// From a binding or a deletion to the kubelet's first status: 16 to 38 ms.
pub const KUBELET_NOTICE: Time = 25;
/// Volumes and the sandbox, until the first `Pulling` event: about 500 ms.
pub const SANDBOX: Time = 480;
/// A pull from the reference registry: 9 to 65 ms.
pub const PULL: Time = 20;
/// Creating and starting a container: about 100 ms.
pub const CONTAINER_START: Time = 100;
/// The kubelet lists its containers once a second, and learns only then that one has started or exited.
pub const RELIST_PERIOD: Time = SECOND;
/// From Running to the first readiness probe, which a status update sets off: 6 to 10 ms.
pub const PROMPTED_PROBE: Time = 8;
/// From SIGTERM to the exit of an app that stops at once: 0 to 50 ms.
pub const EXIT_ON_SIGTERM: Time = 25;
/// From the last container's exit to the pod's final phase: about 100 ms.
pub const SANDBOX_STOP: Time = 100;
/// The kubelet leaves a container this long after SIGTERM, however little grace remains.
pub const MINIMUM_GRACE: Time = 2 * SECOND;
/// After a failed sync the kubelet waits 10 s and up to half as much again: 11 to 16 s seen.
pub const SYNC_RETRY: Time = 10 * SECOND;
/// The kubelet's `syncFrequency`, plus up to half as much again. Mounted ConfigMaps refresh then.
pub const RESYNC: Time = MINUTE;
/// Restarts and pulls back off from here, doubling.
pub const FIRST_BACK_OFF: Time = 10 * SECOND;
pub const LONGEST_BACK_OFF: Time = 5 * MINUTE;
/// A failed mount is tried again after this, doubling.
pub const FIRST_MOUNT_RETRY: Time = 500;
pub const LONGEST_MOUNT_RETRY: Time = 122 * SECOND;
/// kube-proxy's `minSyncPeriod`.
pub const PROXY_SYNC_PERIOD: Time = SECOND;
/// Writing the nftables rules: about 40 ms.
pub const PROXY_SYNC: Time = 40;
/// One `wget` in a loop: about 4 ms.
pub const REQUEST: Time = 4;
/// A refused connection comes back within a millisecond.
pub const REFUSAL: Time = 1;
/// TCP's first retransmission.
pub const SYN_RETRY: Time = SECOND;
/// Until a connection to a vacant pod address fails with "No route to host": three ARP tries.
pub const NO_ROUTE: Time = 3 * SECOND;
/// The namespace controller's wait before it empties a deleted namespace.
pub const NAMESPACE_SWEEP: Time = 5 * SECOND;
/// A kubelet renews its node's lease this often.
pub const HEARTBEAT_PERIOD: Time = 10 * SECOND;
/// `node-monitor-grace-period` and `node-monitor-period`.
pub const NODE_GRACE: Time = 50 * SECOND;
pub const NODE_MONITOR_PERIOD: Time = 5 * SECOND;
/// `node-eviction-rate` is 0.1 nodes a second.
pub const NODE_EVICTION_INTERVAL: Time = 10 * SECOND;
/// From a mended network to the node's first report: 2 to 3 s.
pub const RECONNECTION: Time = 2 * SECOND;
/// A pod whose node does not exist is deleted after 40 s, at the next of the passes that come every 20 s.
pub const ORPHANED_POD: Time = 60 * SECOND;
pub const POD_COLLECTION_PERIOD: Time = 20 * SECOND;
/// The kubelet's `housekeeping-interval` and `evictionPressureTransitionPeriod`.
pub const MEMORY_CHECK_PERIOD: Time = 10 * SECOND;
pub const PRESSURE_TRANSITION: Time = 5 * MINUTE;
/// The Job controller gathers news of its pods for this long before it looks.
pub const JOB_BATCH: Time = SECOND;
/// A Job's wait after a failed pod doubles up to this.
pub const JOB_BACK_OFF: Time = 10 * MINUTE;
/// From a claim's creation to its binding to a new volume: about 700 ms.
pub const PROVISIONING: Time = 700;
/// The volume controller's `pvclaimbinder-sync-period`.
pub const VOLUME_RESYNC: Time = 15 * SECOND;
/// metrics-server's `metric-resolution`, and the least time for which it must have seen a container run.
pub const METRICS_PERIOD: Time = 15 * SECOND;
pub const SHORTEST_METRICS_WINDOW: Time = 10 * SECOND;
/// `horizontal-pod-autoscaler-sync-period` and `horizontal-pod-autoscaler-downscale-stabilization`.
pub const AUTOSCALER_PERIOD: Time = 15 * SECOND;
pub const SCALE_DOWN_WINDOW: Time = 5 * MINUTE;
