//! Reading the objects that requests name: all at once, a page at a time, or one by one.

use std::rc::Rc;

use super::filter::Filter;
use super::prelude::*;
use super::resolve::Request;
use crate::cluster::EventSubjects;

const MAX_HELD: usize = 20_000;

/// Where to find an object, with no document built: all the pods of a large cluster would not fit in memory.
#[derive(Clone)]
struct Lookup {
    request: Rc<Request>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    /// The request names it.
    Named,
    Listed(Rc<Filter>, (String, String)),
    Events(Rc<Filter>, EventSubjects),
}

impl Call<'_> {
    /// The next page of the live objects that `words` and the flags name. The verb runs again for each further page, so
    /// it must do nothing else that cannot be repeated. Each object that is missing becomes a deferred failure.
    pub fn find(&mut self, words: &[String]) -> Outcome<Vec<Object>> {
        self.find_or_list(words, false)
    }

    /// A bare `TYPE` stands for all of its objects only if the verb `lists_by_default`.
    pub fn find_or_list(&mut self, words: &[String], lists_by_default: bool) -> Outcome<Vec<Object>> {
        if let Some(page) = self.progress.page.take() {
            return Ok(page);
        }
        if self.args.is_on("local") {
            return match words {
                [] => self.read_files(),
                _ => Err("you must specify resources by --filename when --local is set".into()),
            };
        }
        let requests = self.requests(words, lists_by_default)?;
        self.warn_if_deprecated(&requests);
        self.in_pages(self.lookups(&requests)?, |call, lookups| call.hold(lookups))
    }

    /// Each object that is missing becomes a deferred failure.
    pub fn fetch_all(&mut self, requests: &[Request]) -> Outcome<Vec<Object>> {
        let lookups = self.lookups(requests)?;
        check_count(self, lookups.len())?;
        self.warn_if_deprecated(requests);
        self.hold(lookups)
    }

    pub fn fetch(&self, request: &Request) -> Outcome<Vec<Object>> {
        let lookups = self.lookups(std::slice::from_ref(request))?;
        check_count(self, lookups.len())?;
        let mut objects = Vec::new();
        for lookup in lookups {
            objects.append(&mut self.read(&lookup)?);
            check_held(objects.len().saturating_sub(1))?;
        }
        Ok(objects)
    }

    /// As `work_through`, over the objects of the requests. `step` also hears of each named one that is missing.
    pub fn work_on<Sum: Clone + 'static>(
        &mut self,
        requests: &[Request],
        sum: Sum,
        step: impl Fn(&mut Call, &mut Sum, &Request, Result<Object, ApiError>) -> Outcome + 'static,
        end: impl Fn(&mut Call, Sum) -> Outcome + 'static,
    ) -> Outcome {
        let each = move |call: &mut Call, sum: &mut Sum, lookup: Lookup| match call.read(&lookup) {
            Ok(objects) => {
                call.exert(objects.len().saturating_sub(1));
                objects.into_iter().try_for_each(|object| step(call, sum, &lookup.request, Ok(object)))
            }
            Err(error) => step(call, sum, &lookup.request, Err(error)),
        };
        self.work_through(self.lookups(requests)?, sum, each, end)
    }

    /// Refuses more objects than can be held or printed whole, before any is built.
    pub fn check_count(&self, requests: &[Request]) -> Outcome {
        if self.cluster.size() <= MAX_HELD { Ok(()) } else { check_count(self, self.lookups(requests)?.len()) }
    }

    pub fn note_missing(&mut self, error: ApiError) {
        if !self.args.is_on("ignore-not-found") {
            self.defer(error.into());
        }
    }

    pub fn warn_if_deprecated(&mut self, requests: &[Request]) {
        if requests.iter().any(|request| request.kind == kinds::ENDPOINTS) {
            self.io.eprintln("Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice");
        }
    }

    fn hold(&mut self, lookups: Vec<Lookup>) -> Outcome<Vec<Object>> {
        let mut objects = Vec::new();
        for lookup in lookups {
            match self.read(&lookup) {
                Ok(mut found) => objects.append(&mut found),
                Err(error) => self.note_missing(error),
            }
            check_held(objects.len().saturating_sub(1))?;
        }
        Ok(objects)
    }

    fn lookups(&self, requests: &[Request]) -> Outcome<Vec<Lookup>> {
        let (mut lookups, scope) = (Vec::new(), self.scope());
        for request in requests.iter().cloned().map(Rc::new) {
            let lookup = |place| Lookup { request: request.clone(), place };
            if request.name.is_some() {
                lookups.push(lookup(Place::Named));
                continue;
            }
            let filter = Rc::new(self.filter(request.kind)?);
            if request.kind != kinds::EVENT {
                let names = self.cluster.names(request.kind, scope.as_deref(), &filter.labels).into_iter();
                lookups.extend(names.map(|name| lookup(Place::Listed(filter.clone(), name))));
            } else if filter.labels.matches(&Default::default()) {
                let subjects = self.cluster.event_subjects(scope.as_deref()).into_iter();
                lookups.extend(subjects.map(|subjects| lookup(Place::Events(filter.clone(), subjects))));
            }
        }
        Ok(lookups)
    }

    /// Only an object that was asked for by name can be missing.
    fn read(&self, Lookup { request, place }: &Lookup) -> Result<Vec<Object>, ApiError> {
        let Request { kind, namespace, name, source, .. } = &**request;
        let (filter, documents) = match place {
            Place::Named => {
                let lacks_namespace =
                    kind.namespaced && self.cluster.version(kinds::NAMESPACE, "", namespace).is_none();
                if lacks_namespace && self.verb.name != "delete" {
                    return Err(ApiError::not_found(kinds::NAMESPACE, namespace));
                }
                (None, vec![self.cluster.get(kind, namespace, name.as_deref().unwrap_or_default())?])
            }
            Place::Listed(filter, (namespace, name)) => {
                (Some(filter), self.cluster.get(kind, namespace, name).into_iter().collect())
            }
            Place::Events(filter, subjects) => (Some(filter), self.cluster.events_of_subjects(subjects)),
        };
        let passing =
            documents.into_iter().filter(|document| filter.is_none_or(|filter| filter.has_fields_of(document)));
        Ok(passing
            .map(|document| Object { kind, document: self.with_managers(document), source: source.clone() })
            .collect())
    }
}

/// Only a field selector needs the objects built to count them.
fn check_count(call: &Call, count: usize) -> Outcome {
    if call.args.text("field-selector").is_empty() { check_held(count.saturating_sub(1)) } else { Ok(()) }
}

/// Refuses one more whole document when `count` are already in memory.
pub fn check_held(count: usize) -> Outcome {
    if count < MAX_HELD {
        return Ok(());
    }
    Err(format!(
        "this command handles at most {MAX_HELD} objects in Rollout Lab; narrow it with -l or --field-selector"
    )
    .into())
}
