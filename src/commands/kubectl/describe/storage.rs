//! Claims, volumes and their classes.

use super::{LABELS, Page, pod};
use crate::api::volume_source;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::{join, or_none};

const FINALIZERS: &str = "Finalizers:\t{metadata.finalizers?[]}\n";

pub fn claim(page: &mut Page, cluster: &Cluster, claim: &Value) {
    let head = "StorageClass:\t{|storage-class}\nStatus:\t{|phase-and-lasting}\nVolume:\t{spec.volumeName}\n";
    let size = "Capacity:\t{|claim-capacity}\nAccess Modes:\t{status.accessModes|access-modes}\n\
        VolumeMode:\t{spec.volumeMode}\n";
    for template in [head, LABELS, FINALIZERS, size] {
        page.add(0, template, claim);
    }
    let users = cluster.claim_users(claim.at("metadata.namespace").text(), claim.at("metadata.name").text());
    page.write(0, &format!("Used By:\t{}\n", or_none(users.join("\n\t"))));
}

pub fn volume(page: &mut Page, volume: &Value) {
    let facts = "StorageClass:\t{|storage-class}\nStatus:\t{|phase-and-lasting}\nClaim:\t{spec.claimRef|claim}\n\
        Reclaim Policy:\t{spec.persistentVolumeReclaimPolicy}\nAccess Modes:\t{spec.accessModes|access-modes}\n\
        VolumeMode:\t{spec.volumeMode}\nCapacity:\t{spec.capacity.storage}\n";
    for template in [LABELS, FINALIZERS, facts] {
        page.add(0, template, volume);
    }
    let terms = volume.at("spec.nodeAffinity.required.nodeSelectorTerms").items();
    page.write(
        0,
        if terms.is_empty() { "Node Affinity:\t<none>\n" } else { "Node Affinity:\t\n  Required Terms:\t\n" },
    );
    for (place, term) in terms.iter().enumerate() {
        let rule =
            |rule: &Value| crate::commands::kubectl::fields::fill("{key} {operator|lower} [{values|list}]", rule, 0);
        page.write(2, &format!("Term {place}:\t{}\n", join(&term["matchExpressions"], "\n\t", &rule)));
    }
    page.add(0, "Message:\t{status.message}\nSource:\n", volume);
    if let Some((kind, settings)) = volume_source(&volume["spec"]) {
        let mut source = object! {};
        source.put(kind, settings.clone());
        pod::volume_source(page, &source);
    }
}

pub fn class(page: &mut Page, class: &Value) {
    let facts = "IsDefaultClass:\t{|is-default-class?No}\nAnnotations:\t{metadata.annotations|pairs?<none>}\n\
        Provisioner:\t{provisioner}\nParameters:\t{parameters|pairs?<none>}\n\
        AllowVolumeExpansion:\t{allowVolumeExpansion|True?<unset>}\n";
    page.add(0, facts, class);
    page.heading(0, "MountOptions", &class["mountOptions"]);
    page.add_each(1, "{}\n", &class["mountOptions"]);
    page.add(0, "ReclaimPolicy:\t{reclaimPolicy}\nVolumeBindingMode:\t{volumeBindingMode}\n", class);
}
