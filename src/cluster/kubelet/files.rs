//! A container's file system: its own files, its mounted volumes, and the few files that the kubelet provides.

use super::configuration::is_projected;
use super::container::{ContainerId, Run};
use super::process::ContainerHost;
use crate::api::model::Mount;
use crate::cluster::Cluster;
use crate::cluster::nodes::CONTROL_PLANE;
use crate::manifest::json::Json;
use crate::manifest::order;
use crate::shell::{Files, MemoryFiles, normal_path};

const READ_ONLY: &str = "Read-only file system";
const IPV6_HOSTS: &str = "::1\tlocalhost ip6-localhost ip6-loopback\nfe00::0\tip6-localnet\nfe00::0\tip6-mcastprefix\n\
    fe00::1\tip6-allnodes\nfe00::2\tip6-allrouters\n";
const LONGEST_MESSAGE: usize = 4096;
/// How much of the log stands in for a termination message.
const LOGGED_LINES: u64 = 80;
const LOGGED_BYTES: usize = 2048;

impl Cluster {
    pub(in crate::cluster) fn read_file(&self, id: ContainerId, path: &str) -> Option<Vec<u8>> {
        match self.mount_at(id, path) {
            Some((mount, inside)) => self.volume_files(id.pod, mount.volume).read(&inside),
            None => self
                .container(id)
                .run
                .as_ref()?
                .files
                .read(path)
                .or_else(|| (!path.starts_with("/tmp/")).then(|| self.provided_files(id).read(path))?),
        }
    }

    /// The error is the cause, as `Files::write` words it.
    pub(in crate::cluster) fn write_file(
        &mut self,
        id: ContainerId,
        path: &str,
        bytes: &[u8],
        append: bool,
    ) -> Result<(), &'static str> {
        self.claim_room(MemoryFiles::weight_of(path, bytes))?;
        let (files, path) = self.writable_files(id, path).ok_or(READ_ONLY)?;
        files.write(&path, bytes, append)
    }

    /// The deepest mount that holds a path, and the path within its volume.
    fn mount_at(&self, id: ContainerId, path: &str) -> Option<(&Mount, String)> {
        self.mounts(id).next()?;
        let folder = format!("{}/", normal_path(path));
        let holding =
            self.mounts(id).filter_map(|mount| Some((mount, folder.strip_prefix(&mount.path)?.strip_prefix('/')?)));
        let (mount, rest) = holding.min_by_key(|found| found.1.len())?;
        let ending = if path.ends_with('/') { "/" } else { "" };
        Some((mount, normal_path(&format!("{}/{rest}", mount.sub_path)) + ending))
    }

    fn mounts(&self, id: ContainerId) -> impl Iterator<Item = &Mount> {
        let mounted = self.pods[id.pod].volumes.len();
        self.container_spec(id).mounts.iter().filter(move |mount| mount.volume < mounted)
    }

    fn provided_files(&self, id: ContainerId) -> MemoryFiles {
        let (namespace, host) = (self.store[id.pod].name.namespace(), self.hostname(id.pod));
        let ip = self.pods[id.pod].ip.map_or(String::new(), |ip| ip.to_string());
        let full = self.full_hostname(id.pod);
        let names = if full == host { full } else { format!("{full}\t{host}") };
        let search = format!("{namespace}.svc.cluster.local svc.cluster.local cluster.local");
        let provided = [
            ("tmp/", String::new()),
            ("etc/hostname", format!("{host}\n")),
            (
                "etc/hosts",
                format!("# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n{IPV6_HOSTS}{ip}\t{names}\n"),
            ),
            ("etc/resolv.conf", format!("search {search}\nnameserver {CONTROL_PLANE}\noptions ndots:5\n")),
            ("var/run/secrets/kubernetes.io/serviceaccount/namespace", namespace.to_owned()),
        ];
        let mut files = MemoryFiles::default();
        provided.iter().for_each(|(path, text)| _ = files.write(path, text.as_bytes(), false));
        files
    }

    fn writable_files(&mut self, id: ContainerId, path: &str) -> Option<(&mut MemoryFiles, String)> {
        let Some((mount, inside)) = self.mount_at(id, path) else {
            let run = self.run_mut(id);
            let is_locked = run.spec.written.at("securityContext.readOnlyRootFilesystem").is_true();
            return (!is_locked || run.is_message_file(path)).then(|| (&mut run.files, path.to_owned()));
        };
        let (volume, written) = (mount.volume, &self.pods[id.pod].spec.volumes()[mount.volume]);
        (!mount.is_read_only && !is_projected(written)).then(|| (self.volume_files_mut(id.pod, volume), inside))
    }
}

impl Run {
    fn message_file(&self) -> &str {
        self.spec.written["terminationMessagePath"].text()
    }

    fn is_message_file(&self, path: &str) -> bool {
        normal_path(path) == normal_path(self.message_file())
    }

    /// Only the termination message outlasts a run.
    pub(super) fn discard_files(&mut self) {
        let path = self.message_file().to_owned();
        if let Some(message) = std::mem::take(&mut self.files).read(&path) {
            _ = self.files.write(&path, &message[message.len().saturating_sub(LONGEST_MESSAGE)..], false);
        }
    }

    /// What its status says about how it ended.
    pub(in crate::cluster) fn termination_message(&self) -> Option<String> {
        let written = self.files.read(self.message_file()).filter(|message| !message.is_empty());
        let uses_log = self.spec.written["terminationMessagePolicy"] == "FallbackToLogsOnError" && self.exit?.code != 0;
        let logged = || {
            let lines = self.log.after(self.log.count().saturating_sub(LOGGED_LINES));
            let text: String = lines.into_iter().map(|(_, line)| line + "\n").collect();
            text.as_bytes()[text.len().saturating_sub(LOGGED_BYTES)..].to_vec()
        };
        let message = written.or_else(|| uses_log.then(logged)).filter(|message| !message.is_empty())?;
        Some(String::from_utf8_lossy(&message).into_owned())
    }
}

impl Files for ContainerHost<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.cluster.read_file(self.place?, path)
    }

    fn write(&mut self, path: &str, bytes: &[u8], append: bool) -> Result<(), &'static str> {
        self.cluster.write_file(self.place.ok_or(READ_ONLY)?, path, bytes, append)?;
        self.has_written = true;
        Ok(())
    }

    fn remove(&mut self, path: &str) -> bool {
        let found = self.place.and_then(|place| self.cluster.writable_files(place, path));
        let was_removed = found.is_some_and(|(files, path)| files.remove(&path));
        self.has_written |= was_removed;
        was_removed
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let (cluster, id) = (&*self.cluster, self.place?);
        if let Some((mount, inside)) = cluster.mount_at(id, folder) {
            let volume = cluster.volume_files(id.pod, mount.volume);
            let is_mount_point = normal_path(folder) == mount.path && volume.read(&inside).is_none();
            return volume.list(&inside).or(is_mount_point.then(Vec::new));
        }
        let mut provided = cluster.provided_files(id);
        _ = provided.write(&format!("{}/", cluster.container_spec(id).written["workingDir"].text()), b"", false);
        cluster.mounts(id).for_each(|mount| _ = provided.write(&mount.path, b"", false));
        let lists = [provided.list(folder), cluster.container(id).run.as_ref()?.files.list(folder)];
        let mut names = lists.into_iter().flatten().reduce(|first, second| [first, second].concat())?;
        order::sort(&mut names, &String::cmp);
        names.dedup();
        Some(names)
    }
}
