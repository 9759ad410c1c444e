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

/// What Go would say of this error in `source`, and where it is.
pub fn syntax_error(error: &serde_json::Error, source: &str) -> (String, usize) {
    let line_start: usize = source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = line_start + error.column().saturating_sub(1);
    let problem = error.to_string();
    let context = match problem.split(" at line").next().unwrap_or_default() {
        _ if error.is_eof() => return ("unexpected EOF".to_owned(), offset),
        "key must be a string" | "trailing comma" => "looking for beginning of object key string",
        "expected `,` or `}`" => "after object key:value pair",
        "expected `,` or `]`" => "after array element",
        "expected `:`" => "after object key",
        "expected value" => "looking for beginning of value",
        "trailing characters" => "after top-level value",
        other => return (other.to_owned(), offset),
    };
    let character = source.get(offset..).and_then(|rest| rest.chars().next()).unwrap_or(' ');
    (format!("invalid character '{character}' {context}"), offset)
}

/// As `syntax_error`, from a Go program that holds the whole text.
pub fn decoder_error(error: &serde_json::Error, source: &str) -> String {
    if error.is_eof() { "unexpected end of JSON input".to_owned() } else { syntax_error(error, source).0 }
}

/// Runs `change` on what a path leads to, if that is there. Lists on the way and at the end stand for their items,
/// and `a|b` is either key.
pub fn for_each(value: &mut Value, path: &str, change: &dyn Fn(&mut Value)) {
    if let Some(items) = value.as_array_mut() {
        return items.iter_mut().for_each(|item| for_each(item, path, change));
    }
    let (keys, rest) = path.split_once('.').unwrap_or((path, ""));
    if keys.is_empty() {
        return change(value);
    }
    for key in keys.split('|') {
        if let Some(child) = value.get_mut(key) {
            for_each(child, rest, change);
        }
    }
}
