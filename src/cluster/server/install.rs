//! What a cluster holds before anyone has used it.

use serde_json::Value;

use crate::api::Kind;
use crate::cluster::store::{Id, Name};
use crate::cluster::{Cluster, USUAL_SIZE};
use crate::manifest::json::Json;
use crate::manifest::yaml;

const FIRST_NODES: u32 = 3;

impl Cluster {
    pub(in crate::cluster) fn install(&mut self) {
        for document in yaml::read(include_bytes!("first-objects.yaml")).documents {
            self.install_document(document.value, "default");
        }
        self.add_nodes(FIRST_NODES, USUAL_SIZE).expect("three nodes are within the limit");
    }

    pub(in crate::cluster) fn install_document(&mut self, document: Value, namespace: &str) -> Id {
        let kind = Kind::of(document["apiVersion"].text(), document["kind"].text()).expect("the kind is built in");
        let name = Name::new(if kind.namespaced { namespace } else { "" }, document.at("metadata.name").text());
        self.insert(kind, name, self.store.content(document))
    }
}
