//! The fields of each kind, from the table that build.rs derives.

use std::sync::LazyLock;

/// The type of a value: `[` for a list of, `{` for a map of, then a letter or the line of a type in the table.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape(&'static str);

#[derive(Clone, Copy)]
pub enum Form {
    Any,
    Text,
    Bool,
    Int32,
    Int64,
    IntOrText,
    Quantity,
    Time,
    Base64,
    List(Shape),
    Map(Shape),
    Struct,
}

pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    flags: &'static str,
    merge_key: &'static str,
}

struct Type {
    name: &'static str,
    /// In alphabetical order. For an enum, its values in the server's order.
    fields: Vec<Field>,
}

static TYPES: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let read_field = |entry: &'static str| {
        let mut parts = entry.split(',');
        let mut next = || parts.next().unwrap_or_default();
        Field { name: next(), shape: Shape(next()), flags: next(), merge_key: next() }
    };
    let read_type = |line: &'static str| {
        let mut entries = line.split(' ');
        Type { name: entries.next().unwrap_or_default(), fields: entries.map(read_field).collect() }
    };
    include_str!(concat!(env!("OUT_DIR"), "/schema.txt")).split('\n').map(read_type).collect()
});

/// What is assumed of a field that the schema does not have.
static UNKNOWN: Field = Field { name: "", shape: Shape::ANY, flags: "k", merge_key: "" };

impl Shape {
    pub const ANY: Shape = Shape("a");

    /// The shape of a whole document, or `ANY` for a kind that the table does not cover.
    pub fn of(api_version: &str, kind: &str) -> Shape {
        static LINES: LazyLock<Vec<String>> = LazyLock::new(|| (0..TYPES.len()).map(|line| line.to_string()).collect());
        let name = if api_version.ends_with("/v2") { format!("v2.{kind}") } else { kind.to_owned() };
        TYPES.iter().position(|known| known.name == name).map_or(Shape::ANY, |line| Shape(&LINES[line]))
    }

    pub fn metadata() -> Shape {
        Shape::of("v1", "ObjectMeta")
    }

    pub fn form(self) -> Form {
        match self.0.split_at(1) {
            ("[", item) => Form::List(Shape(item)),
            ("{", item) => Form::Map(Shape(item)),
            ("a", _) => Form::Any,
            ("s" | "e", _) => Form::Text,
            ("b", _) => Form::Bool,
            ("i", _) => Form::Int32,
            ("l", _) => Form::Int64,
            ("x", _) => Form::IntOrText,
            ("q", _) => Form::Quantity,
            ("t", _) => Form::Time,
            ("y", _) => Form::Base64,
            _ => Form::Struct,
        }
    }

    fn line(text: &str) -> Option<&'static Type> {
        TYPES.get(text.parse::<usize>().ok()?)
    }

    /// A struct's name in the table, such as `Container`, or empty.
    pub fn name(self) -> &'static str {
        Shape::line(self.0).map_or("", |known| known.name)
    }

    pub fn fields(self) -> &'static [Field] {
        Shape::line(self.0).map_or(&[], |known| &known.fields)
    }

    pub fn field(self, name: &str) -> Option<&'static Field> {
        let fields = self.fields();
        fields.binary_search_by(|field| field.name.cmp(name)).ok().map(|index| &fields[index])
    }

    /// Like `field`, for those who go on where the schema has nothing to say.
    pub fn field_or_any(self, name: &str) -> &'static Field {
        self.field(name).unwrap_or(&UNKNOWN)
    }

    /// What a list or a map holds.
    pub fn item(self) -> Shape {
        self.0.strip_prefix(['[', '{']).map_or(Shape::ANY, Shape)
    }

    /// What is inside any lists and maps.
    pub fn innermost(self) -> Shape {
        Shape(self.0.trim_start_matches(['[', '{']))
    }

    /// The values that a text may have, if they are limited.
    pub fn choices(self) -> Vec<&'static str> {
        self.0.strip_prefix('e').map_or(&[][..], |line| Shape(line).fields()).iter().map(|choice| choice.name).collect()
    }

    /// As Go's errors name it: `[]v1.Container`.
    pub fn go_name(self) -> String {
        let name = match self.form() {
            Form::List(item) => return format!("[]{}", item.go_name()),
            Form::Map(Shape("q")) => "v1.ResourceList",
            Form::Map(item) => return format!("map[string]{}", item.go_name()),
            Form::Bool => "bool",
            Form::Int32 | Form::IntOrText => "int32",
            Form::Int64 => "int64",
            Form::Base64 => "[]uint8",
            _ => match Shape(self.0.trim_start_matches('e')).name() {
                "" => "string",
                name if name.starts_with("v2.") => name,
                name => return format!("v1.{}", name.rsplit('.').next().unwrap_or(name)),
            },
        };
        name.to_owned()
    }
}

impl Field {
    /// The server writes it even if the document does not.
    pub fn is_always_written(&self) -> bool {
        self.flags.contains('w')
    }

    /// A zero, false or empty value means something other than no value.
    pub fn keeps_empty(&self) -> bool {
        self.flags.contains(['k', 'w'])
    }

    /// For a list that patches merge, the key that pairs its items. It is empty in a list of scalars.
    pub fn merge_key(&self) -> Option<&'static str> {
        self.flags.contains('m').then_some(self.merge_key)
    }

    /// `apply` clears the keys that the file does not name.
    pub fn retains_keys(&self) -> bool {
        self.flags.contains('r')
    }

    /// A patch replaces it whole.
    pub fn is_atomic(&self) -> bool {
        self.flags.contains('x')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_knows_types_merge_keys_and_choices() {
        let spec = Shape::of("v1", "Pod").field_or_any("spec").shape;
        let containers = spec.field_or_any("containers");
        assert_eq!((containers.shape.go_name().as_str(), containers.merge_key()), ("[]v1.Container", Some("name")));
        assert_eq!(spec.field_or_any("restartPolicy").shape.choices(), ["Always", "OnFailure", "Never"]);
        assert!(spec.field("Containers").is_none());
        assert!(
            Shape::of("autoscaling/v1", "HorizontalPodAutoscaler")
                != Shape::of("autoscaling/v2", "HorizontalPodAutoscaler")
        );
        assert!(Shape::of("v1", "Nothing") == Shape::ANY);
    }
}
