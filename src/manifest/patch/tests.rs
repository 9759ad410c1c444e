use super::*;
use crate::manifest::schema::Shape;
use crate::manifest::yaml::read_text;

fn yaml(text: &str) -> Value {
    read_text(text).documents.remove(0).value
}

/// The patch that apply sends for a pod, and the pod after it.
fn applied(last: &str, wanted: &str, live: &str) -> (Value, Value) {
    let (shape, mut live) = (Shape::of("v1", "Pod"), yaml(live));
    let patch = three_way(&yaml(last), &yaml(wanted), &live, shape).unwrap();
    strategic_merge(&mut live, &patch, shape).unwrap();
    (patch, live)
}

#[test]
fn apply_removes_only_what_left_the_file() {
    let (_, pod) = applied(
        "{metadata: {finalizers: [a, b]}, spec: {hostname: x, containers: [{name: a}, {name: b, args: [old]}]}}",
        "{metadata: {finalizers: [b]}, spec: {containers: [{name: b, args: [new]}, {name: c}]}}",
        "{metadata: {finalizers: [a, b, z]}, spec: {hostname: x, nodeName: z, containers: [{name: a}, {name: b, image: z, args: [old]}, {name: z}]}}",
    );
    let expected = "{metadata: {finalizers: [b, z]}, spec: {nodeName: z, containers: [{name: b, image: z, args: [new]}, {name: z}, {name: c}]}}";
    assert_eq!(pod, yaml(expected));
}

#[test]
fn applying_the_same_file_sends_nothing() {
    let file = "spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}]}";
    assert_eq!(applied(file, file, &file.replace("name: a", "name: a, image: z")).0, yaml("{}"));
}

#[test]
fn a_volume_keeps_only_the_source_that_the_file_names() {
    let (_, pod) =
        applied("{}", "spec: {volumes: [{name: a, secret: {}}]}", "spec: {volumes: [{name: a, emptyDir: {}}]}");
    assert_eq!(pod, yaml("spec: {volumes: [{name: a, secret: {}}]}"));
}

#[test]
fn operations_address_items_by_position() {
    let run = |operations: &str| {
        let mut target = yaml("{a: [1, 2], b/c: 3}");
        apply_operations(&mut target, yaml(operations).items()).map(|()| target)
    };
    assert_eq!(run("[{op: move, from: /b~1c, path: /a/0}, {op: remove, path: /a/-1}]"), Some(yaml("a: [3, 1]")));
    assert_eq!(run("[{op: add, path: /a/3, value: 1}]"), None);
    assert_eq!(run("[{op: test, path: /a/0, value: 2}]"), None);
    assert_eq!(run(&format!("[{}]", "{op: copy, from: /a, path: /a/-},".repeat(60))), None);
}
