//! The registry: one line for each kind that can be stored, in the order of `kubectl api-resources`.

use super::Kind;

const CLUSTER_WIDE: u8 = 0;
const NAMESPACED: u8 = 1;
const IN_ALL: u8 = 2;
const SIMULATED: u8 = 4;

macro_rules! registry {
    ($($name:ident: $kind:literal, $group:literal, $version:literal, $plural:literal, $short:expr, $traits:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* End }

        pub const COUNT: usize = Position::End as usize;

        pub static ALL: [Kind; COUNT] = [$(Kind {
            kind: $kind,
            group: $group,
            version: $version,
            plural: $plural,
            short_names: &$short,
            namespaced: $traits & NAMESPACED != 0,
            in_all: $traits & IN_ALL != 0,
            simulated: $traits & SIMULATED != 0,
            position: Position::$name as u8,
        }),*];

        $(pub const $name: &Kind = &ALL[Position::$name as usize];)*
    };
}

registry! {
    CONFIG_MAP: "ConfigMap", "", "v1", "configmaps", ["cm"], NAMESPACED | SIMULATED;
    ENDPOINTS: "Endpoints", "", "v1", "endpoints", ["ep"], NAMESPACED | SIMULATED;
    EVENT: "Event", "", "v1", "events", ["ev"], NAMESPACED | SIMULATED;
    LIMIT_RANGE: "LimitRange", "", "v1", "limitranges", ["limits"], NAMESPACED | SIMULATED;
    NAMESPACE: "Namespace", "", "v1", "namespaces", ["ns"], SIMULATED;
    NODE: "Node", "", "v1", "nodes", ["no"], SIMULATED;
    PERSISTENT_VOLUME_CLAIM: "PersistentVolumeClaim", "", "v1", "persistentvolumeclaims", ["pvc"], NAMESPACED | SIMULATED;
    PERSISTENT_VOLUME: "PersistentVolume", "", "v1", "persistentvolumes", ["pv"], SIMULATED;
    POD: "Pod", "", "v1", "pods", ["po"], NAMESPACED | IN_ALL | SIMULATED;
    POD_TEMPLATE: "PodTemplate", "", "v1", "podtemplates", [], NAMESPACED;
    REPLICATION_CONTROLLER: "ReplicationController", "", "v1", "replicationcontrollers", ["rc"], NAMESPACED | IN_ALL;
    RESOURCE_QUOTA: "ResourceQuota", "", "v1", "resourcequotas", ["quota"], NAMESPACED | SIMULATED;
    SECRET: "Secret", "", "v1", "secrets", [], NAMESPACED | SIMULATED;
    SERVICE_ACCOUNT: "ServiceAccount", "", "v1", "serviceaccounts", ["sa"], NAMESPACED | SIMULATED;
    SERVICE: "Service", "", "v1", "services", ["svc"], NAMESPACED | IN_ALL | SIMULATED;
    MUTATING_WEBHOOK_CONFIGURATION: "MutatingWebhookConfiguration", "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", [], CLUSTER_WIDE;
    VALIDATING_ADMISSION_POLICY: "ValidatingAdmissionPolicy", "admissionregistration.k8s.io", "v1", "validatingadmissionpolicies", [], CLUSTER_WIDE;
    VALIDATING_ADMISSION_POLICY_BINDING: "ValidatingAdmissionPolicyBinding", "admissionregistration.k8s.io", "v1", "validatingadmissionpolicybindings", [], CLUSTER_WIDE;
    VALIDATING_WEBHOOK_CONFIGURATION: "ValidatingWebhookConfiguration", "admissionregistration.k8s.io", "v1", "validatingwebhookconfigurations", [], CLUSTER_WIDE;
    CUSTOM_RESOURCE_DEFINITION: "CustomResourceDefinition", "apiextensions.k8s.io", "v1", "customresourcedefinitions", ["crd", "crds"], CLUSTER_WIDE;
    API_SERVICE: "APIService", "apiregistration.k8s.io", "v1", "apiservices", [], CLUSTER_WIDE;
    CONTROLLER_REVISION: "ControllerRevision", "apps", "v1", "controllerrevisions", [], NAMESPACED | SIMULATED;
    DAEMON_SET: "DaemonSet", "apps", "v1", "daemonsets", ["ds"], NAMESPACED | IN_ALL | SIMULATED;
    DEPLOYMENT: "Deployment", "apps", "v1", "deployments", ["deploy"], NAMESPACED | IN_ALL | SIMULATED;
    REPLICA_SET: "ReplicaSet", "apps", "v1", "replicasets", ["rs"], NAMESPACED | IN_ALL | SIMULATED;
    STATEFUL_SET: "StatefulSet", "apps", "v1", "statefulsets", ["sts"], NAMESPACED | IN_ALL | SIMULATED;
    HORIZONTAL_POD_AUTOSCALER: "HorizontalPodAutoscaler", "autoscaling", "v2", "horizontalpodautoscalers", ["hpa"], NAMESPACED | IN_ALL | SIMULATED;
    CRON_JOB: "CronJob", "batch", "v1", "cronjobs", ["cj"], NAMESPACED | IN_ALL | SIMULATED;
    JOB: "Job", "batch", "v1", "jobs", [], NAMESPACED | IN_ALL | SIMULATED;
    CERTIFICATE_SIGNING_REQUEST: "CertificateSigningRequest", "certificates.k8s.io", "v1", "certificatesigningrequests", ["csr"], CLUSTER_WIDE;
    LEASE: "Lease", "coordination.k8s.io", "v1", "leases", [], NAMESPACED;
    ENDPOINT_SLICE: "EndpointSlice", "discovery.k8s.io", "v1", "endpointslices", [], NAMESPACED | SIMULATED;
    FLOW_SCHEMA: "FlowSchema", "flowcontrol.apiserver.k8s.io", "v1", "flowschemas", [], CLUSTER_WIDE;
    PRIORITY_LEVEL_CONFIGURATION: "PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io", "v1", "prioritylevelconfigurations", [], CLUSTER_WIDE;
    GATEWAY_CLASS: "GatewayClass", "gateway.networking.k8s.io", "v1", "gatewayclasses", ["gc"], SIMULATED;
    GATEWAY: "Gateway", "gateway.networking.k8s.io", "v1", "gateways", ["gtw"], NAMESPACED | SIMULATED;
    HTTP_ROUTE: "HTTPRoute", "gateway.networking.k8s.io", "v1", "httproutes", [], NAMESPACED | SIMULATED;
    INGRESS_CLASS: "IngressClass", "networking.k8s.io", "v1", "ingressclasses", [], SIMULATED;
    INGRESS: "Ingress", "networking.k8s.io", "v1", "ingresses", ["ing"], NAMESPACED | SIMULATED;
    IP_ADDRESS: "IPAddress", "networking.k8s.io", "v1", "ipaddresses", ["ip"], CLUSTER_WIDE;
    NETWORK_POLICY: "NetworkPolicy", "networking.k8s.io", "v1", "networkpolicies", ["netpol"], NAMESPACED;
    SERVICE_CIDR: "ServiceCIDR", "networking.k8s.io", "v1", "servicecidrs", [], CLUSTER_WIDE;
    RUNTIME_CLASS: "RuntimeClass", "node.k8s.io", "v1", "runtimeclasses", [], CLUSTER_WIDE;
    POD_DISRUPTION_BUDGET: "PodDisruptionBudget", "policy", "v1", "poddisruptionbudgets", ["pdb"], NAMESPACED | SIMULATED;
    CLUSTER_ROLE_BINDING: "ClusterRoleBinding", "rbac.authorization.k8s.io", "v1", "clusterrolebindings", [], CLUSTER_WIDE;
    CLUSTER_ROLE: "ClusterRole", "rbac.authorization.k8s.io", "v1", "clusterroles", [], CLUSTER_WIDE;
    ROLE_BINDING: "RoleBinding", "rbac.authorization.k8s.io", "v1", "rolebindings", [], NAMESPACED;
    ROLE: "Role", "rbac.authorization.k8s.io", "v1", "roles", [], NAMESPACED;
    DEVICE_CLASS: "DeviceClass", "resource.k8s.io", "v1", "deviceclasses", [], CLUSTER_WIDE;
    RESOURCE_CLAIM: "ResourceClaim", "resource.k8s.io", "v1", "resourceclaims", [], NAMESPACED;
    RESOURCE_CLAIM_TEMPLATE: "ResourceClaimTemplate", "resource.k8s.io", "v1", "resourceclaimtemplates", [], NAMESPACED;
    RESOURCE_SLICE: "ResourceSlice", "resource.k8s.io", "v1", "resourceslices", [], CLUSTER_WIDE;
    PRIORITY_CLASS: "PriorityClass", "scheduling.k8s.io", "v1", "priorityclasses", ["pc"], SIMULATED;
    CSI_DRIVER: "CSIDriver", "storage.k8s.io", "v1", "csidrivers", [], CLUSTER_WIDE;
    CSI_NODE: "CSINode", "storage.k8s.io", "v1", "csinodes", [], CLUSTER_WIDE;
    CSI_STORAGE_CAPACITY: "CSIStorageCapacity", "storage.k8s.io", "v1", "csistoragecapacities", [], NAMESPACED;
    STORAGE_CLASS: "StorageClass", "storage.k8s.io", "v1", "storageclasses", ["sc"], SIMULATED;
    VOLUME_ATTACHMENT: "VolumeAttachment", "storage.k8s.io", "v1", "volumeattachments", [], CLUSTER_WIDE;
    VOLUME_ATTRIBUTES_CLASS: "VolumeAttributesClass", "storage.k8s.io", "v1", "volumeattributesclasses", ["vac"], CLUSTER_WIDE;
    IMAGE_PROFILE: "ImageProfile", "rollout-lab", "v1", "imageprofiles", [], SIMULATED;
}
