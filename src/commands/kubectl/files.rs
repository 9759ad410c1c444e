//! `--filename` and `--kustomize`: files, folders and standard input.

use super::kustomize;
use super::prelude::*;
use crate::api;

impl Call<'_> {
    pub fn has_files(&self) -> bool {
        self.args.value("filename").or(self.args.value("kustomize")).is_some()
    }

    /// The name and the bytes of each source, folders expanded.
    fn read_sources(&mut self) -> Outcome<Vec<(String, Vec<u8>)>> {
        if let Some(folder) = self.args.value("kustomize") {
            if self.args.value("filename").is_some() {
                return Err("only one of -f or -k can be specified".into());
            }
            return Ok(vec![(folder.to_owned(), kustomize::render(self, folder)?.into_bytes())]);
        }
        let mut sources = Vec::new();
        for path in self.args.list("filename") {
            if path == "-" {
                sources.push(("STDIN".to_owned(), std::mem::take(&mut self.io.input)));
            } else if path.starts_with("http://") || path.starts_with("https://") {
                return Err(not_simulated("reading a manifest from a URL"));
            } else if self.files.list(path).is_some() {
                let before = sources.len();
                self.read_folder(path, &mut sources);
                if sources.len() == before {
                    return Err(
                        format!("error reading [{path}]: recognized file extensions are [.json .yaml .yml]").into()
                    );
                }
            } else {
                let bytes = self.files.read(path).ok_or_else(|| format!("the path {} does not exist", quote(path)))?;
                sources.push((path.to_owned(), bytes));
            }
        }
        Ok(sources)
    }

    fn read_folder(&self, folder: &str, sources: &mut Vec<(String, Vec<u8>)>) {
        for name in self.files.list(folder).unwrap_or_default() {
            let path = format!("{}/{name}", folder.trim_end_matches('/'));
            let path = path.trim_start_matches("./");
            if self.files.list(path).is_some() {
                if self.args.is_on("recursive") {
                    self.read_folder(path, sources);
                }
            } else if matches!(name.rsplit_once('.'), Some((_, "json" | "yaml" | "yml"))) {
                sources.extend(self.files.read(path).map(|bytes| (path.to_owned(), bytes)));
            }
        }
    }

    /// The objects as the files have them, with their namespace filled in. Unreadable ones become deferred failures.
    pub fn read_files(&mut self) -> Outcome<Vec<Object>> {
        let validates = self.validates();
        let selector = Selector::parse(self.label_selector())?;
        let mut objects = Vec::new();
        for (source, bytes) in self.read_sources()? {
            for decoded in api::decode(&source, &bytes, validates) {
                let object = decoded.map(|manifest| Object {
                    kind: manifest.kind,
                    document: manifest.value,
                    source: source.clone(),
                });
                match object.and_then(|object| self.place(object)) {
                    Ok(object) if self.is_misaddressed(&object) => self.defer(self.wrong_address(&object)),
                    Ok(object) if selector.matches(&api::labels_of(object.document.at("metadata.labels"))) => {
                        objects.push(object)
                    }
                    Ok(_) => {}
                    Err(message) => self.defer(message.into()),
                }
            }
        }
        Ok(objects)
    }

    /// The objects of a verb that takes files and nothing else.
    pub fn read_manifests(&mut self) -> Outcome<Vec<Object>> {
        match self.args.words.as_slice() {
            [] if !self.has_files() => Err("must specify one of -f and -k".into()),
            [] => self.read_files(),
            words => Err(self.usage_error(&format!("Unexpected args: [{}]", words.join(" ")))),
        }
    }

    /// As `find`, for `read_manifests`.
    pub fn next_manifests(&mut self) -> Outcome<Vec<Object>> {
        if let Some(page) = self.progress.page.take() {
            return Ok(page);
        }
        let objects = self.read_manifests()?;
        self.in_pages(objects, |_, objects| Ok(objects))
    }

    /// With an empty `apiVersion`, kubectl asks for a path that the server does not have, if it asks at all.
    fn is_misaddressed(&self, object: &Object) -> bool {
        let stays_local = self.args.is_on("local") || (self.verb.name == "apply" && object.name().is_empty());
        object.document["apiVersion"] == "" && !stays_local
    }

    fn wrong_address(&self, object: &Object) -> Failure {
        let action = match self.verb.name {
            "apply" | "create" => "creating",
            "delete" => "deleting",
            "replace" => "replacing",
            _ => return ApiError::no_such_resource().into(),
        };
        Failure::in_source(ApiError::no_such_resource(), action, &object.source)
    }

    fn place(&self, mut object: Object) -> Result<Object, String> {
        let (written, current) = (object.namespace(), self.namespace());
        if !object.kind.namespaced {
            object.document.unset("metadata.namespace");
        } else if written.is_empty() && !self.args.is_on("local") {
            *object.document.slot("metadata.namespace") = current.into();
        } else if !written.is_empty() && written != current && !self.args.text("namespace").is_empty() {
            return Err(format!(
                "the namespace from the provided object {} does not match the namespace {}. You must pass \
                 '--namespace={written}' to perform this operation.",
                quote(written),
                quote(&current)
            ));
        }
        Ok(object)
    }
}
