//! Image names, spelled out as a container runtime does.

use std::fmt;

#[derive(Clone, Default)]
pub struct Reference {
    /// `docker.io/library/nginx`
    pub repository: String,
    /// Empty when only a digest is given.
    pub tag: String,
    digest: Option<String>,
}

impl Reference {
    pub fn parse(image: &str) -> Result<Reference, String> {
        let (named, digest) = image.split_once('@').map_or((image, None), |(named, digest)| (named, Some(digest)));
        let tagged = named.rsplit_once(':').filter(|parts| !parts.1.contains('/'));
        let (name, tag) = tagged.unwrap_or((named, if digest.is_some() { "" } else { "latest" }));
        let (host, path) = match name.split_once('/') {
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            _ => ("docker.io", name),
        };
        let path = if host == "docker.io" && !path.contains('/') { format!("library/{path}") } else { path.to_owned() };
        if path.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Err(format!("invalid reference format: repository name ({path}) must be lowercase"));
        }
        let is_word = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_alphanumeric())
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        if !path.split('/').chain(tagged.map(|parts| parts.1)).chain(host.split(':')).all(is_word) {
            return Err("invalid reference format".to_owned());
        }
        Ok(Reference { repository: format!("{host}/{path}"), tag: tag.to_owned(), digest: digest.map(str::to_owned) })
    }

    pub fn short_name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// A pattern is the end of a repository (`nginx`, `acme/shop`), how such an end starts (`acme/*`) or `*`, and may add a tag.
    pub fn matches(&self, pattern: &str) -> bool {
        let (name, tag) =
            pattern.rsplit_once(':').filter(|parts| !parts.1.contains('/')).unwrap_or((pattern, &self.tag));
        let mut endings = std::iter::successors(Some(&*self.repository), |ending| Some(ending.split_once('/')?.1));
        tag == self.tag
            && endings.any(|ending| name.strip_suffix('*').map_or(ending == name, |start| ending.starts_with(start)))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.digest {
            Some(digest) => write!(out, "{}@{digest}", self.repository),
            None => write!(out, "{}:{}", self.repository, self.tag),
        }
    }
}
