//! Pieces of manifests, as tutorials print them: `readinessProbe:` alone, or a `spec:` with a few lines.

use serde_json::Value;

use super::layout::places;
use super::rewrite::rewrite;
use crate::api::conform::shape_of;
use crate::manifest::json::Json;
use crate::manifest::patch::strategic_merge;
use crate::manifest::schema::Shape;
use crate::manifest::yaml;

/// Whether every key, at every depth, is a field that the shape has.
fn fits(value: &Value, shape: Shape) -> bool {
    let field_fits = |(key, child): (&String, &Value)| shape.field(key).is_some_and(|field| fits(child, field.shape));
    (shape.name().is_empty() || value.entries().all(field_fits))
        && value.items().iter().all(|item| fits(item, shape.item()))
}

fn fits_somewhere(value: &Value, shape: Shape) -> bool {
    !shape.name().is_empty()
        && (fits(value, shape) || shape.fields().iter().any(|field| fits_somewhere(value, field.shape.innermost())))
}

fn has_no_kind(value: &Value) -> bool {
    value.entries().next().is_some() && value["apiVersion"].is_null() && value["kind"].is_null()
}

pub fn is_fragment(value: &Value) -> bool {
    has_no_kind(value)
        && ["Deployment", "StatefulSet", "Service"].iter().any(|kind| fits_somewhere(value, Shape::of("v1", kind)))
}

/// The manifest with the fragment merged in at the outermost place where it fits.
pub fn merge_fragment(fragment: &str, manifest: &str) -> Option<String> {
    let piece = yaml::read_text(fragment).documents.pop().map(|document| document.value).filter(has_no_kind)?;
    yaml::read_text(manifest).documents.iter().find_map(|document| {
        let mut found = Vec::new();
        places(&document.marks, shape_of(&document.value), String::new(), &mut found);
        let place = found.iter().find(|place| !place.shape.name().is_empty() && fits(&piece, place.shape))?;
        let mut merged = document.value.clone();
        strategic_merge(merged.pointer_mut(&place.pointer)?, &piece, place.shape).ok()?;
        Some(rewrite(manifest, &document.marks, &document.value, &merged))
    })
}
