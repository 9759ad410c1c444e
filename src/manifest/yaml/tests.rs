use serde_json::json;

use super::*;

fn value(text: &str) -> Value {
    let stream = read(text.as_bytes());
    assert_eq!(stream.error.map(|error| error.message), None);
    stream.documents.into_iter().map(|document| document.value).collect()
}

fn error(text: &str) -> String {
    read_text(text).error.expect("an error").message.replace("error converting YAML to JSON: ", "")
}

#[test]
fn unquoted_scalars_take_their_old_types() {
    assert_eq!(
        value("[yes, 'yes', !!str no, Off, 0644, \"0644\", 089, 1_000, 3.0, 1e3, 12:30, ~, !Ref 5, '']"),
        json!([[true, "yes", "no", false, 420, "0644", 89, 1000, 3, 1000, "12:30", null, "5", ""]])
    );
}

#[test]
fn every_encoding_and_line_end_reads_alike() {
    let text = "a: é\nb: |\n  one\n---\n# empty\n---\nc: 1\n";
    let expected = json!([{"a": "é", "b": "one\n"}, {"c": 1}]);
    assert_eq!(value(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
    assert_eq!(value(&text.replace('\n', "\r")), expected);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
        assert_eq!(value(&decode_text(&bytes)), expected);
    }
    assert_eq!(value("{\"a\": \"\\ud83d\\ude00\"} {\"b\": 1}\n---\nc: 1"), json!([{"a": "😀"}, {"b": 1}, {"c": 1}]));
}

#[test]
fn errors_name_the_line_that_kubectl_names() {
    assert_eq!(error("a:\n\tb: 1"), "yaml: line 2: found character that cannot start any token");
    assert_eq!(error("z: 1\n---\na: 1\nb: 1\n- c"), "yaml: line 2: did not find expected key");
    assert!(error("[&a 1, &a 2, &b 3, *a]").contains("anchor &a twice"));
    assert_eq!(error("a: *b"), "yaml: unknown anchor 'b' referenced");
    assert_eq!(error("a: 1\n--- b"), "invalid Yaml document separator: b");
    assert_eq!(error(r#"{"a": "b" "c": 1}"#), "json: offset 11: invalid character '\"' after object key:value pair");
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(error(&"#".repeat(MAX_INPUT_BYTES + 1)).contains("4 MiB"));
    for depth in [200, 1_000_000] {
        assert_eq!(error(&("[".repeat(depth) + &"]".repeat(depth))), "yaml: exceeded max depth of 128");
    }
    for level in ["{a: ", "[ #]\n", "- ", "? "] {
        assert_eq!(error(&format!("a:\n  {}", level.repeat(200_000))), "yaml: exceeded max depth of 128");
    }
    let nested: String = (0..200).map(|level| format!("- &k{} [*k{level}]\n", level + 1)).collect();
    assert_eq!(error(&format!("- &k0 a\n{nested}")), "yaml: exceeded max depth of 128");
    let levels: String = (0..30).map(|level| format!("k{0}: &k{0} [*k{level}, *k{level}]\n", level + 1)).collect();
    assert_eq!(error(&format!("k0: &k0 a\n{levels}")), "yaml: document contains excessive aliasing");
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000));
    assert_eq!(error(&wide), "yaml: document contains excessive aliasing");
}

#[test]
fn marks_lead_to_keys() {
    let text = "é: 1\n---\nspec:\n  ports:\n    - port: 1\n      \"a.b\": x\n";
    let stream = read_text(text);
    let key = |path| &text[stream.documents[1].marks.trail(path).pop().unwrap().range.clone()];
    assert_eq!([key("spec.ports[0]"), key("spec.ports[0][a.b]"), key("spec.ports[1].name")], ["port", "a.b", "ports"]);
}

#[test]
fn printed_text_reads_back() {
    let long = "two  spaces and many words ".repeat(8);
    let texts =
        ["", " a", "a ", "\n", "a\n\n", " a\nb", "a \nb", "- a", "it's: x", "\t", "😀", "y", "<", &long, long.trim()];
    let document = json!({"texts": texts, "escaped": format!("\t{long}"), "k10": [[1, {}], {"a": []}], "k2": null});
    let printed = print(&document);
    assert_eq!(value(&printed), json!([document]));
    assert!(printed.contains("k2: null\nk10:\n- - 1\n  - {}\n- a: []\n"), "{printed}");
}
