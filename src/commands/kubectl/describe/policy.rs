//! What governs the number and rank of pods.

pub const BUDGET: &str = "?Min available:\t{spec.minAvailable}\n?Max unavailable:\t{spec.maxUnavailable}\n\
    Selector:\t{spec.selector|selector?<unset>}\nStatus:\n    Allowed disruptions:\t{status.disruptionsAllowed}\n    \
    Current:\t{status.currentHealthy}\n    Desired:\t{status.desiredHealthy}\n    Total:\t{status.expectedPods}\n";

pub const PRIORITY_CLASS: &str = "Value:\t{value}\nGlobalDefault:\t{globalDefault?false}\n\
    PreemptionPolicy:\t{preemptionPolicy}\nDescription:\t{description}\n\
    Annotations:\t{metadata.annotations|annotations?<none>}\n";
