//! Namespaces, ConfigMaps, Secrets and ServiceAccounts.

use super::{LABELS, Page};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::{join, or_none};

pub fn namespace(page: &mut Page, cluster: &Cluster, namespace: &Value) {
    page.add(0, LABELS, namespace);
    page.add(0, "Status:\t{status.phase}\n", namespace);
    super::quota::of_namespace(page, cluster, namespace.at("metadata.name").text());
}

pub fn config_map(page: &mut Page, map: &Value) {
    page.add(0, LABELS, map);
    page.write(0, "\nData\n====\n");
    for (key, value) in map["data"].entries() {
        page.write(0, &format!("{key}:\n----\n{}\n\n", value.text()));
    }
    page.write(0, "\nBinaryData\n====\n");
    sizes(page, &map["binaryData"], " ");
    page.write(0, "\n");
}

pub fn secret(page: &mut Page, secret: &Value) {
    page.add(0, LABELS, secret);
    page.add(0, "\nType:\t{type}\n\nData\n====\n", secret);
    sizes(page, &secret["data"], "\t");
}

fn sizes(page: &mut Page, encoded: &Value, gap: &str) {
    for (key, value) in encoded.entries() {
        page.write(0, &format!("{key}:{gap}{} bytes\n", value.text().trim_end_matches('=').len() * 3 / 4));
    }
}

pub fn service_account(page: &mut Page, cluster: &Cluster, account: &Value) {
    page.add(0, LABELS, account);
    for (title, key) in [("Image pull secrets", "imagePullSecrets"), ("Mountable secrets", "secrets")] {
        let names = join(&account[key], "\n\t", &|secret| {
            let name = secret["name"].text();
            let exists = cluster.version(kinds::SECRET, account.at("metadata.namespace").text(), name).is_some();
            format!("{name}{}", if exists { "" } else { " (not found)" })
        });
        page.write(0, &format!("{title}:\t{}\n", or_none(names)));
    }
    page.write(0, "Tokens:\t<none>\n");
}
