//! What a container does when it runs. No image really does: a profile stands in for it.

mod app;
mod assumptions;
mod mysql;
mod profile;
mod reference;
mod registry;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

pub use app::{Ailment, App, Response};
pub use assumptions::{Launch, can_run};
pub use mysql::MysqlClient;
pub use profile::{Mysql, Profile, PullError};
pub use reference::Reference;

use super::Cluster;
use super::server::Behaviour;
use crate::api::kinds;
use crate::manifest::yaml;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |_, document, _| profile::check(document),
    written: |cluster, _| cluster.images.merged.clear(),
    removed: |cluster, _| cluster.images.merged.clear(),
    ..Behaviour::STORED
};

#[derive(Clone)]
pub struct Images {
    built_in: Rc<Vec<Value>>,
    /// Sorted by the image as written.
    merged: Vec<(Rc<str>, Rc<Profile>)>,
    pub registry: registry::Registry,
    /// The schema version of each namespace's database.
    schemas: FxHashMap<u64, u32>,
}

impl Default for Images {
    fn default() -> Images {
        let documents = yaml::read(include_bytes!("built-in.yaml")).documents;
        Images {
            built_in: Rc::new(documents.into_iter().map(|document| document.value).collect()),
            merged: Vec::new(),
            registry: Default::default(),
            schemas: Default::default(),
        }
    }
}

impl Cluster {
    /// The error says what is wrong with the image's name.
    pub(super) fn profile_of(&self, image: &str) -> Result<Rc<Profile>, String> {
        if let Ok(place) = self.place_of_profile(image) {
            return Ok(self.images.merged[place].1.clone());
        }
        Ok(self.profile_for(Reference::parse(image)?, &[]))
    }

    /// As a container with these variables has it.
    pub(super) fn profile_for(&self, image: Reference, environment: &[(String, String)]) -> Rc<Profile> {
        let own = self.store.all(kinds::IMAGE_PROFILE, None).into_iter().map(|id| self.store[id].document());
        let mut specs = self.images.built_in.iter().chain(own).map(|document| &document["spec"]);
        Rc::new(Profile::merge(image, &mut specs, environment))
    }

    pub(super) fn load_profile(&mut self, image: &Rc<str>) -> Result<Rc<Profile>, String> {
        let profile = self.profile_of(image)?;
        if let Err(place) = self.place_of_profile(image) {
            self.images.merged.insert(place, (image.clone(), profile.clone()));
        }
        Ok(profile)
    }

    fn place_of_profile(&self, image: &str) -> Result<usize, usize> {
        self.images.merged.binary_search_by(|entry| (*entry.0).cmp(image))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn built_in_profiles_are_in_the_users_format() {
        let images = super::Images::default();
        assert_eq!(images.built_in.len(), include_str!("built-in.yaml").matches("kind:").count());
        for document in images.built_in.iter() {
            assert_eq!(super::profile::check(document), Ok(()));
        }
    }
}
