//! `--output`: every way to print objects except the tables of `get`.

use super::flags::Args;
use super::go_template;
use super::prelude::*;
use super::text::{or_none, table};
use crate::manifest::json::{compact, pretty};
use crate::manifest::jsonpath::{Path, Template};
use crate::manifest::{order, yaml};
use crate::shell::{Files, MAX_BYTES};

const JSON_ITEM_INDENT: &str = "        ";

#[derive(Clone)]
pub enum Format {
    /// Whatever the verb prints by itself.
    Default,
    Name,
    Json,
    Yaml,
    JsonPath {
        text: String,
        template: Template,
        as_json: bool,
    },
    GoTemplate(String),
    Columns(Vec<(String, Template)>),
}

impl Format {
    pub fn parse(verb: &Verb, args: &Args, files: &dyn Files) -> Outcome<Format> {
        let is_get = verb.name == "get";
        let output = args.value("output").or(args.value("template").map(|_| "go-template")).unwrap_or_default();
        if !verb.flags.contains("@output") && !verb.flags.contains("@write") {
            return Ok(Format::Default);
        }
        let (style, text) = output.split_once('=').unwrap_or((output, args.text("template")));
        let (style, text) = match style.strip_suffix("-file").or(style.strip_suffix("file")) {
            Some(style) if !text.is_empty() => {
                let missing = || format!("error reading --template {text}, open {text}: no such file or directory");
                (style, String::from_utf8_lossy(&files.read(text).ok_or_else(missing)?).into_owned())
            }
            _ => (style, text.to_owned()),
        };
        Ok(match style.to_ascii_lowercase().as_str() {
            "" => Format::Default,
            "wide" if is_get => Format::Default,
            "name" => Format::Name,
            "json" => Format::Json,
            "yaml" => Format::Yaml,
            "jsonpath" | "jsonpath-as-json" | "go-template" | "template" if text.is_empty() => {
                return Err("template format specified but no template given".into());
            }
            "jsonpath" | "jsonpath-as-json" => {
                let template = Template::parse(&text).map_err(|why| format!("error parsing jsonpath {text}, {why}"))?;
                Format::JsonPath { text, template, as_json: style.ends_with("json") }
            }
            "go-template" | "template" => Format::GoTemplate(text),
            "custom-columns" if is_get => Format::Columns(parse_columns(&text, output.contains("-file="))?),
            _ => {
                let (columns, wide) = if is_get { ("custom-columns,custom-columns-file,", "wide,") } else { ("", "") };
                return Err(format!(
                    "unable to match a printer suitable for the output format {}, allowed formats are: {columns}\
                     go-template,go-template-file,json,jsonpath,jsonpath-as-json,jsonpath-file,name,template,\
                     templatefile,{wide}yaml",
                    quote(output)
                )
                .into());
            }
        })
    }

    /// The parts of each object of a list that it prints, unless it may print any.
    pub fn reach(&self) -> Option<Vec<Path<'_>>> {
        let mut paths = match self {
            Format::JsonPath { template, .. } => template.reach_in_items(),
            Format::Columns(columns) => columns.iter().flat_map(|column| column.1.reach()).collect(),
            _ => return None,
        };
        // What a template may do is bounded by the size of its input, so an object never shrinks to nothing.
        paths.extend([vec!["apiVersion"], vec!["kind"], vec!["metadata", "name"], vec!["metadata", "uid"]]);
        Some(paths).filter(|paths| paths.iter().all(|path| !path.is_empty()))
    }

    pub fn is_default(&self) -> bool {
        matches!(self, Format::Default)
    }
}

/// `HEADER:path,...` or, in a file, a line of headers above a line of paths.
fn parse_columns(text: &str, is_file: bool) -> Outcome<Vec<(String, Template)>> {
    if text.is_empty() {
        return Err("custom-columns format specified but no custom columns given".into());
    }
    let mut columns = Vec::new();
    if let Some((headers, paths)) = text.split_once('\n').filter(|_| is_file) {
        for (header, path) in headers.split_ascii_whitespace().zip(paths.split_ascii_whitespace()) {
            columns.push((header.to_owned(), Template::parse_relaxed(path)?));
        }
        return Ok(columns);
    }
    for column in text.split(',') {
        let malformed = || format!("unexpected custom-columns spec: {column}, expected <header>:<json-path-expr>");
        let (header, path) = column.split_once(':').ok_or_else(malformed)?;
        columns.push((header.to_owned(), Template::parse_relaxed(path)?));
    }
    Ok(columns)
}

/// Several documents as the one that `get` prints for them.
pub fn list_of(documents: Vec<Value>) -> Value {
    object! {"apiVersion": "v1", "kind": "List", "items": documents, "metadata": object! {"resourceVersion": ""}}
}

fn items_of(document: &Value) -> &[Value] {
    if document["kind"].text().ends_with("List") { document["items"].items() } else { std::slice::from_ref(document) }
}

impl Call<'_> {
    /// Says what was done to an object, or prints it as `--output` asks.
    pub fn report(&mut self, kind: &Kind, document: &Value, done: &str) -> Outcome {
        if !self.format.is_default() {
            return self.print(document);
        }
        let name = document.at("metadata.name").text();
        self.io.println(&format!("{}/{name} {done}{}", kind.singular(), self.dry_run.suffix()));
        Ok(())
    }

    /// Prints an object or a list as `--output` asks.
    pub fn print(&mut self, document: &Value) -> Outcome {
        let is_first = !std::mem::replace(&mut self.progress.has_printed_object, true);
        let text = match self.format {
            Format::Default | Format::Name => items_of(document).iter().map(name_line).collect(),
            Format::Json if self.prints_go_types() => in_go_order(document, "", 0) + "\n",
            Format::Json => pretty(document) + "\n",
            Format::Yaml => format!("{}{}", if is_first { "" } else { "---\n" }, yaml::print(document)),
            Format::JsonPath { text, template, as_json } => {
                let allows_missing = !self.args.is_off("allow-missing-template-keys");
                json_path(template, document, *as_json, allows_missing).map_err(|why| {
                    format!(
                        "error executing jsonpath {}: Error executing template: {why}. Printing more information for \
                         debugging the template:\n\ttemplate was:\n\t\t{text}",
                        quote(text)
                    )
                })?
            }
            Format::GoTemplate(text) => go_template::render(text, document)?,
            Format::Columns(columns) => {
                custom_columns(columns, items_of(document), is_first && !self.args.is_on("no-headers"))?
            }
        };
        self.io.print(&text);
        Ok(())
    }

    /// As `print` of a list of this kind. In JSON and YAML, which are long, the items go a slice at a time.
    pub fn print_list(&mut self, kind: &str, documents: Vec<Value>) -> Outcome {
        let list = |documents| {
            let mut list = list_of(documents);
            list.put("kind", kind.into());
            list
        };
        let (frame, separator, item_text): (_, _, fn(Value) -> String) = match self.format {
            _ if documents.is_empty() => return self.print(&list(documents)),
            Format::Json => (pretty(&list(vec![Value::Null])) + "\n", ",\n", |item| {
                format!("{JSON_ITEM_INDENT}{}", pretty(&item).replace('\n', &format!("\n{JSON_ITEM_INDENT}")))
            }),
            Format::Yaml => (yaml::print(&list(vec![Value::Null])), "", |item| yaml::print(&vec![item].into())),
            _ => {
                let mut list = list(documents);
                self.print(&list)?;
                // Even freeing thousands of documents takes a while.
                let documents = list["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
                return self.work_through(documents, (), |_, _, _| Ok(()), |_, _| Ok(()));
            }
        };
        let (head, tail) = frame.split_once(&item_text(Value::Null)).unwrap_or_default();
        let tail = tail.to_owned();
        let print_item = move |call: &mut Call, lead: &mut String, item| {
            call.exert_fully();
            call.io.print(&(std::mem::replace(lead, separator.to_owned()) + &item_text(item)));
            Ok(())
        };
        self.work_through(documents, head.to_owned(), print_item, move |call, _| {
            call.io.print(&tail);
            Ok(())
        })
    }

    /// Verbs that build their object print it from a Go struct, whose fields are not in alphabetical order.
    fn prints_go_types(&self) -> bool {
        self.verb.name.starts_with("create ") || matches!(self.verb.name, "run" | "expose")
    }
}

fn name_line(document: &Value) -> String {
    let kind = Kind::of(document["apiVersion"].text(), document["kind"].text());
    format!("{}/{}\n", kind.map(Kind::singular).unwrap_or_default(), document.at("metadata.name").text())
}

fn json_path(template: &Template, document: &Value, as_json: bool, allows_missing: bool) -> Result<String, String> {
    if !as_json {
        return template.render(document, allows_missing);
    }
    let results = template.results(document, allows_missing)?;
    Ok(results.iter().map(|values| pretty(&values.iter().copied().cloned().collect()) + "\n").collect())
}

fn custom_columns(columns: &[(String, Template)], documents: &[Value], has_header: bool) -> Outcome<String> {
    let mut text = String::new();
    if has_header {
        text = columns.iter().map(|(header, _)| header.clone()).collect::<Vec<_>>().join("\t") + "\n";
    }
    let mut length = 0;
    for document in documents {
        let mut cells = Vec::new();
        for (_, path) in columns {
            cells.push(or_none(path.find(document, true)?.into_iter().map(go_value).collect::<Vec<_>>().join(",")));
            length += cells.last().map_or(0, String::len);
            if length > MAX_BYTES {
                return Err(format!("the columns hold more than {} MiB", MAX_BYTES >> 20).into());
            }
        }
        text = text + &cells.join("\t") + "\n";
    }
    Ok(table(&text, &mut Vec::new()))
}

/// The fields that the generators write, in an order that agrees with each Go struct that has them.
const GO_ORDER: &str = "kind apiVersion metadata name generateName namespace uid resourceVersion generation \
    creationTimestamp labels annotations spec replicas containers image command args ports env value resources \
    imagePullPolicy securityContext stdin stdinOnce tty selector template strategy restartPolicy dnsPolicy \
    containerPort protocol port targetPort nodePort clusterIP data binaryData type";

/// `field` is the key under which `value` lies.
fn in_go_order(value: &Value, field: &str, depth: usize) -> String {
    let mut entries: Vec<(&String, &Value)> = value.entries().collect();
    if !matches!(field, "labels" | "annotations" | "matchLabels" | "selector" | "data") {
        let rank = |key: &str| GO_ORDER.split(' ').position(|known| known == key).unwrap_or(usize::MAX);
        order::sort(&mut entries, &|left, right| rank(left.0).cmp(&rank(right.0)));
    }
    let mut lines: Vec<String> = value.items().iter().map(|item| in_go_order(item, "", depth + 1)).collect();
    for (key, child) in entries {
        lines.push(format!("{}: {}", compact(&key.as_str().into()), in_go_order(child, key, depth + 1)));
    }
    if lines.is_empty() {
        return compact(value);
    }
    let (outer, inner) = ("    ".repeat(depth), "    ".repeat(depth + 1));
    let (open, close) = if value.is_array() { ('[', ']') } else { ('{', '}') };
    format!("{open}\n{inner}{}\n{outer}{close}", lines.join(&format!(",\n{inner}")))
}
