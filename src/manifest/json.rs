//! Short ways to read and build JSON documents. A missing or mistyped field reads as empty.

use serde_json::{Map, Value};

pub trait Json {
    /// The value at a dotted path such as `spec.template`, or null.
    fn at(&self, path: &str) -> &Value;
    fn text(&self) -> &str;
    fn int(&self) -> i64;
    fn is_true(&self) -> bool;
    fn items(&self) -> &[Value];
    fn entries(&self) -> Entries<'_>;
    /// The value at a dotted path, making the objects on the way.
    fn slot(&mut self, path: &str) -> &mut Value;
    /// Writes one key, which may hold dots. Null removes it.
    fn put(&mut self, key: &str, value: Value);
    /// Removes and returns the value at a dotted path.
    fn unset(&mut self, path: &str) -> Value;
    /// The items of an array, or none.
    fn items_mut(&mut self) -> &mut [Value];
}

pub type Entries<'a> = std::iter::Flatten<std::option::IntoIter<&'a Map<String, Value>>>;

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }

    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn int(&self) -> i64 {
        self.as_i64().unwrap_or_default()
    }

    fn is_true(&self) -> bool {
        self.as_bool().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self) -> Entries<'_> {
        self.as_object().into_iter().flatten()
    }

    fn slot(&mut self, path: &str) -> &mut Value {
        path.split('.').fold(self, |value, key| as_map(value).entry(key).or_insert(Value::Null))
    }

    fn put(&mut self, key: &str, value: Value) {
        if !value.is_null() {
            as_map(self).insert(key.to_owned(), value);
        } else if let Some(map) = self.as_object_mut() {
            map.remove(key);
        }
    }

    fn unset(&mut self, path: &str) -> Value {
        let removed = match path.split_once('.') {
            Some((key, rest)) => self.get_mut(key).map(|child| child.unset(rest)),
            None => self.as_object_mut().and_then(|map| map.remove(path)),
        };
        removed.unwrap_or_default()
    }

    fn items_mut(&mut self) -> &mut [Value] {
        self.as_array_mut().map_or(&mut [], Vec::as_mut_slice)
    }
}

fn as_map(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut().expect("it was just made an object")
}

/// Builds a JSON object and leaves out null values, so `None` omits a field.
/// It compiles to a fraction of the code that `serde_json::json!` does.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::manifest::json::object_from(&mut [$(($key, serde_json::Value::from($value))),*])
    };
}
pub(crate) use object;

pub fn object_from(fields: &mut [(&str, Value)]) -> Value {
    let mut object = Value::Object(Map::new());
    for (key, value) in fields {
        object.put(key, value.take());
    }
    object
}

/// Null for what Go's `omitempty` leaves out: false, 0, "", [] and {}.
pub fn omit_empty(value: Value) -> Value {
    let is_empty = match &value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
    };
    if is_empty { Value::Null } else { value }
}

/// A copy in which no object has a null field.
pub fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => Value::Array(items.iter().map(without_nulls).collect()),
        Value::Object(map) => {
            let mut copy = Value::Object(Map::new());
            map.iter().for_each(|(key, child)| copy.put(key, without_nulls(child)));
            copy
        }
        _ => value.clone(),
    }
}

/// One line, escaped as Go escapes it.
pub fn compact(value: &Value) -> String {
    escape_as_go(&value.to_string())
}

/// Indented by four, as `kubectl -o json` prints it, with no final newline.
pub fn pretty(value: &Value) -> String {
    let mut doubled = String::new();
    for line in format!("{value:#}").split_inclusive('\n') {
        doubled += &line[..line.len() - line.trim_ascii_start().len()];
        doubled += line;
    }
    escape_as_go(&doubled)
}

fn escape_as_go(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
