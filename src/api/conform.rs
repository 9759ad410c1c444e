//! Checks a document against the schema, and leaves it as it would be after a round trip through Go's structs.

use std::fmt::Write;

use serde_json::{Map, Value};

use super::Quantity;
use crate::manifest::json::Json;
use crate::manifest::schema::{Form, Shape};
use crate::manifest::text::quote;
use crate::manifest::time::read_timestamp;

/// A field that does not fit the schema. It is taken out of the document.
pub struct Misfit {
    /// `spec.ports[0].port`
    pub path: String,
    pub problem: Problem,
    /// The shape that was expected. For an unknown field, that of the struct which lacks it.
    pub shape: Shape,
    pub found: Value,
    /// In the words of the server's JSON decoder.
    pub message: String,
}

/// The worst first: the server reports only that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    Unreadable,
    WrongType,
    UnknownField,
}

pub fn shape_of(document: &Value) -> Shape {
    Shape::of(document["apiVersion"].text(), document["kind"].text())
}

/// Of a kind that the schema does not cover, only the metadata is checked.
pub fn conform(document: &mut Value) -> Vec<Misfit> {
    let shape = shape_of(document);
    if shape == Shape::ANY {
        let kind = document["kind"].text().to_owned();
        return conform_metadata(document.slot("metadata"), &kind);
    }
    let mut walk = Walk::default();
    walk.value(document, shape, "");
    walk.misfits
}

/// `owner` is the Go struct that holds the metadata.
pub fn conform_metadata(metadata: &mut Value, owner: &str) -> Vec<Misfit> {
    let mut walk = Walk { path: "metadata".to_owned(), go_path: ".metadata".to_owned(), misfits: Vec::new() };
    walk.value(metadata, Shape::metadata(), owner);
    walk.misfits
}

/// The misfit that stops the server from decoding the document, even when it is not strict.
pub fn fatal_misfit(misfits: &[Misfit]) -> Option<&Misfit> {
    misfits.iter().filter(|misfit| misfit.problem != Problem::UnknownField).min_by_key(|misfit| misfit.problem)
}

/// The server's reason to refuse a document with these misfits, if it has one.
pub fn decoding_error(misfits: &[Misfit], is_strict: bool) -> Option<String> {
    let unknown: Vec<&str> = misfits.iter().map(|misfit| misfit.message.as_str()).collect();
    let strict_error =
        || (is_strict && !unknown.is_empty()).then(|| format!("strict decoding error: {}", unknown.join(", ")));
    fatal_misfit(misfits).map(|misfit| misfit.message.clone()).or_else(strict_error)
}

/// As Go's JSON decoder calls the type of a value.
pub fn json_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[derive(Default)]
struct Walk {
    path: String,
    /// Go's errors leave out indexes and map keys.
    go_path: String,
    misfits: Vec<Misfit>,
}

impl Walk {
    /// Null becomes the zero value of the shape. `owner` is the innermost struct around the value.
    fn value(&mut self, value: &mut Value, shape: Shape, owner: &str) {
        if value.is_null() {
            *value = zero(shape.form());
        }
        let length = self.path.len();
        match (shape.form(), &mut *value) {
            (Form::Struct, Value::Object(map)) => self.fields(map, shape),
            (Form::List(item_shape), Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let _ = write!(self.path, "[{index}]");
                    self.value(item, item_shape, owner);
                    self.path.truncate(length);
                }
            }
            (Form::Map(item_shape), Value::Object(map)) => {
                for (key, item) in map {
                    let _ = write!(self.path, "[{key}]");
                    self.value(item, item_shape, owner);
                    self.path.truncate(length);
                }
            }
            (form, _) => match scalar(value, form) {
                Ok(true) => {}
                Ok(false) => {
                    let is_integer = matches!(form, Form::Int32 | Form::Int64 | Form::IntOrText);
                    let number = if is_integer && value.is_number() { format!(" {value}") } else { String::new() };
                    let (found, field, expected) = (json_type(value), &self.go_path, shape.go_name());
                    let message = format!(
                        "json: cannot unmarshal {found}{number} into Go struct field {owner}{field} of type {expected}"
                    );
                    self.reject(Problem::WrongType, shape, value, message);
                }
                Err(message) => self.reject(Problem::Unreadable, shape, value, message),
            },
        }
    }

    fn fields(&mut self, map: &mut Map<String, Value>, shape: Shape) {
        let lengths = (self.path.len(), self.go_path.len());
        let owner = shape.name().rsplit('.').next().unwrap_or_default();
        for field in shape.fields().iter().filter(|field| field.is_always_written()) {
            map.entry(field.name).or_insert(Value::Null);
        }
        for (key, mut value) in std::mem::take(map) {
            let _ = write!(self.path, "{}{key}", if lengths.0 == 0 { "" } else { "." });
            let _ = write!(self.go_path, ".{key}");
            match shape.field(&key) {
                None => self.reject(
                    Problem::UnknownField,
                    shape,
                    &mut value,
                    format!("unknown field {}", quote(&self.path)),
                ),
                Some(field) if value.is_null() && !field.is_always_written() => {}
                Some(field) => {
                    self.value(&mut value, field.shape, owner);
                    if !value.is_null() && (field.keeps_empty() || value != zero(field.shape.form())) {
                        map.insert(key, value);
                    }
                }
            }
            self.path.truncate(lengths.0);
            self.go_path.truncate(lengths.1);
        }
    }

    fn reject(&mut self, problem: Problem, shape: Shape, value: &mut Value, message: String) {
        self.misfits.push(Misfit { path: self.path.clone(), problem, shape, found: value.take(), message });
    }
}

fn zero(form: Form) -> Value {
    match form {
        Form::Any | Form::Time => Value::Null,
        Form::Text | Form::Base64 => "".into(),
        Form::Quantity => "0".into(),
        Form::Bool => false.into(),
        Form::Int32 | Form::Int64 | Form::IntOrText => 0.into(),
        Form::List(_) => Value::Array(Vec::new()),
        Form::Map(_) | Form::Struct => Value::Object(Map::new()),
    }
}

/// Makes a scalar canonical, and tells whether it has the right type.
fn scalar(value: &mut Value, form: Form) -> Result<bool, String> {
    if let Some(number) = value.as_f64().filter(|number| value.is_f64() && *number == *number as i64 as f64) {
        *value = (number as i64).into();
    }
    let is_int32 = value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    Ok(match (form, &*value) {
        (Form::Any, _) | (Form::Time, Value::Null) | (Form::Bool, Value::Bool(_)) => true,
        (Form::Text | Form::IntOrText, Value::String(_)) => true,
        (Form::Int32 | Form::IntOrText, _) => is_int32,
        (Form::Int64, _) => value.is_i64(),
        (Form::Quantity, _) => {
            let amount = Quantity::parse(value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim_ascii())?;
            *value = amount.with_milli(amount.milli()).to_string().into();
            true
        }
        (Form::Time, Value::String(text)) => read_timestamp(text).map(|_| true)?,
        (Form::Base64, Value::String(_)) => {
            *value = value.text().replace(['\r', '\n'], "").into();
            check_base64(value.text())?;
            true
        }
        _ => false,
    })
}

/// Go's decoder names the byte where it gave up, which is not the one that the base64 crate names.
fn check_base64(text: &str) -> Result<(), String> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || "+/".contains(character));
    let digits = text.len() - rest.len();
    let offset = match (digits % 4, rest.as_bytes()) {
        (0, []) | (2, b"==") | (3, b"=") => return Ok(()),
        (loose, []) => digits - loose,
        (2, [b'=', b'=', ..]) => digits + 2,
        (2, b"=") | (3, [b'=', ..]) => digits + 1,
        _ => digits,
    };
    Err(format!("illegal base64 data at input byte {offset}"))
}
