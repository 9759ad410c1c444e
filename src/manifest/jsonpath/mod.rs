//! kubectl's JSONPath templates, such as `{range .items[*]}{.metadata.name}{"\n"}{end}`.

mod parse;
mod reach;
mod search;

use serde_json::Value;

pub use reach::{Path, trimmed};

use super::json::compact;

#[derive(Clone)]
pub struct Template {
    /// Plain text is an action of one constant.
    actions: Vec<Vec<Step>>,
}

#[derive(Clone)]
enum Step {
    Constant(Value),
    Field(String),
    /// `*`
    Children,
    /// `..`
    Descendants,
    Slice {
        start: i64,
        end: Option<i64>,
        stride: i64,
        is_single: bool,
    },
    Union(Vec<Vec<Step>>),
    /// With no operator, it keeps the items that have `left`.
    Filter {
        left: Vec<Step>,
        operator: String,
        right: Vec<Step>,
    },
    /// `range`, `end`, or a mistake that is reported when it is reached.
    Word(String),
}

type Found<'a> = Result<Vec<&'a Value>, String>;

impl Template {
    pub fn parse(text: &str) -> Result<Template, String> {
        Ok(Template { actions: parse::actions(text)? })
    }

    /// A lone path as `--sort-by` and custom columns take it: the braces and the first dot are optional.
    pub fn parse_relaxed(text: &str) -> Result<Template, String> {
        let path = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text);
        if path.is_empty() || path.contains(['{', '}']) {
            let forms = "'name1.name2' or '.name1.name2' or '{name1.name2}' or '{.name1.name2}'";
            return Err(format!("unexpected path string, expected a {forms}"));
        }
        Template::parse(&format!("{{.{}}}", path.strip_prefix('.').unwrap_or(path)))
    }

    pub fn render(&self, root: &Value, allows_missing: bool) -> Result<String, String> {
        let mut out = String::new();
        for values in self.results(root, allows_missing)? {
            for (index, value) in values.into_iter().enumerate() {
                out += if index == 0 { "" } else { " " };
                out += &value.as_str().map_or_else(|| compact(value), str::to_owned);
            }
        }
        Ok(out)
    }

    /// Every value that the template selects.
    pub fn find<'a>(&'a self, root: &'a Value, allows_missing: bool) -> Found<'a> {
        Ok(self.results(root, allows_missing)?.concat())
    }

    /// What each action selects, once for every time that it runs.
    pub fn results<'a>(&'a self, root: &'a Value, allows_missing: bool) -> Result<Vec<Vec<&'a Value>>, String> {
        search::results(&self.actions, root, allows_missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(template: &str) -> String {
        let root = serde_json::json!({"a.b": "dot", "items": [{"n": 1, "s": "x", "l": [1, 2]}, {"n": 2, "s": "y)"}, {"n": 3}]});
        Template::parse(template).and_then(|template| template.render(&root, true)).unwrap_or_else(|error| error)
    }

    #[test]
    fn selects_and_prints() {
        for (template, printed) in [
            (r"<{.a\.b}{.nope}>", "<dot>"),
            ("{.items[-1].n} {.items[0:2].n} {$.items[::2].n} {..s}", "3 1 2 1 3 x y)"),
            ("{.items[0]['s','l']} {.items[0,2].n}", "x [1,2] 1 3"),
            (r#"{.items[?(@.n >= 2)].n}/{.items[?(@.s=="y)")].n}/{.items[?(@.l)].n}"#, "2 3/2/1"),
            (r#"{range .items[*]}{.n}{range .l[*]}+{@}{end}{"\n"}{end}."#, "1+1+2\n2\n3\n."),
        ] {
            assert_eq!(render(template), printed);
        }
    }

    #[test]
    fn refuses_to_multiply_without_bound() {
        let template = Template::parse(&format!("{{{}}}", "[0,0]".repeat(40))).unwrap();
        let nested = (0..40).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
        assert!(template.render(&nested, true).unwrap_err().ends_with("32 passes over its input"));
    }

    #[test]
    fn reports_mistakes_as_kubectl_does() {
        for (template, error) in [
            ("{.items", "unclosed action"),
            ("{.items[}", "unterminated array"),
            ("{.items[x]}", "invalid array index x"),
            ("{.items[3]}", "array index out of bounds: index 3, length 3"),
            ("{.items[?(@.s==1)]}", "incompatible types for comparison"),
            ("{items}", "unrecognized identifier items"),
            ("{.a | b}", "unrecognized character in action: U+007C '|'"),
        ] {
            assert_eq!(render(template), error);
        }
    }
}
