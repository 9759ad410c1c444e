//! The opening scene, and the releases that its buttons ship.

use rollout_lab::cluster::scene::Scene;

pub const FILE: &str = "web.yaml";
pub const MANIFEST: &str = include_str!("../../../static/example.yaml");
/// Each command that the terminal shows, and the wait after it. The last gives the pods a row of probe results.
pub const OPENING: [(&str, &str); 2] = [
    ("kubectl apply -f web.yaml", "kubectl rollout status deployment/web; sleep 2"),
    ("lab traffic service/web --rate 20", "sleep 8"),
];

const IMAGE_FIELD: &str = "image: demo:";

/// The manifest with another tag on its demo image, if it has one.
pub fn with_tag(manifest: &str, tag: &str) -> Option<String> {
    let (before, rest) = manifest.split_once(IMAGE_FIELD)?;
    let after = rest.trim_start_matches(|letter: char| letter.is_ascii_graphic());
    Some([before, IMAGE_FIELD, tag, after].concat())
}

/// Whether a text holds nothing of the user's: it is the example, give or take the tag.
pub fn is_untouched(manifest: &str) -> bool {
    with_tag(manifest, "v1").is_some_and(|text| text == MANIFEST)
}

/// One more than the highest `demo:vN` that the example's Deployment has run; none if it is not there.
pub fn next_version(scene: &Scene) -> Option<u32> {
    let web = scene.workloads.iter().find(|workload| workload.name == "web" && workload.rollout.is_some())?;
    let versions = web.groups.iter().filter_map(|group| group.images.strip_prefix("demo:"));
    versions.map(|tag| tag.trim_start_matches('v').parse().unwrap_or(0_u32).saturating_add(1)).max()
}
