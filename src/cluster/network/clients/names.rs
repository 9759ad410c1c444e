//! `nslookup`, as BusyBox has it, and `host`.

use super::Reply;
use crate::cluster::Cluster;
use crate::cluster::network::dns::Answer;
use crate::cluster::nodes::CONTROL_PLANE;
use crate::cluster::store::Id;

impl Cluster {
    /// It searches only for a name with no dot. It then asks for every name on the path, in both address
    /// families, and fails if any is missing.
    pub(super) fn nslookup(&self, pod: Id, name: &str, reply: &mut Reply) {
        reply.io.println(&format!("Server:\t\t{CONTROL_PLANE}\nAddress:\t{CONTROL_PLANE}:53\n"));
        let names = if name.contains('.') { vec![name.to_owned()] } else { self.search_names(pod, name).into() };
        for (is_ipv4, name) in
            [true, false].into_iter().flat_map(|is_ipv4| names.iter().map(move |name| (is_ipv4, name)))
        {
            let name = name.trim_end_matches('.');
            match self.look_up(name) {
                Answer::Addresses(addresses) => {
                    addresses
                        .iter()
                        .filter(|_| is_ipv4)
                        .for_each(|ip| reply.io.println(&format!("Name:\t{name}\nAddress: {ip}")));
                }
                Answer::Alias(alias) => reply.io.println(&format!("{name}\tcanonical name = {alias}")),
                missing => {
                    let code = if matches!(missing, Answer::NoSuchName) { "NXDOMAIN" } else { "SERVFAIL" };
                    reply.io.println(&format!("** server can't find {name}: {code}"));
                    reply.status = 1;
                }
            }
            reply.io.println("");
        }
    }

    pub(super) fn host(&self, pod: Id, name: &str, reply: &mut Reply) {
        match self.search(pod, name) {
            Some((name, Answer::Addresses(addresses))) => {
                addresses.iter().for_each(|ip| reply.io.println(&format!("{name} has address {ip}")));
            }
            Some((name, Answer::Alias(alias))) => reply.io.println(&format!("{name} is an alias for {alias}.")),
            _ => {
                reply.io.println(&format!("Host {name} not found: 3(NXDOMAIN)"));
                reply.status = 1;
            }
        }
    }
}
