use super::*;
use crate::api::FieldValidation;
use crate::api::kinds;
use crate::cluster::WriteOptions;
use crate::manifest::json::Json;
use crate::manifest::yaml;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2 # enough
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: demo:v1
          imagePullPolicy: Always
          args: [serve, \"8080\"]
          env:
            - name: DEBUG
              value: \"yes\"
          ports:
            - containerPort: 8080
          readinessProbe:
            # Not the health check.
            httpGet: {path: /ready, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: 8080
";

fn appraise(text: &str, cluster: &Cluster, namespace: &str) -> Appraisal {
    Appraiser::default().appraise(text, cluster, namespace)
}

fn with_web() -> Cluster {
    let mut cluster = Cluster::new(1);
    let mut deployment = yaml::read_text(WEB).documents.remove(0).value;
    *deployment.slot("metadata.namespace") = "default".into();
    let options = WriteOptions { validation: FieldValidation::Strict, ..WriteOptions::default() };
    assert!(cluster.create(kinds::DEPLOYMENT, deployment, options).is_ok());
    cluster
}

fn diagnose(text: &str) -> Vec<Diagnostic> {
    appraise(text, &Cluster::new(1), "default").diagnostics
}

/// The one diagnostic of a text, and the words that it is on.
fn only(text: &str) -> (Diagnostic, &str) {
    let mut found = diagnose(text);
    let explanations: Vec<&String> = found.iter().map(|diagnostic| &diagnostic.explanation).collect();
    assert_eq!(found.len(), 1, "{explanations:?} in\n{text}");
    let diagnostic = found.remove(0);
    let words = &text[diagnostic.range.clone()];
    (diagnostic, words)
}

fn fixed(text: &str, diagnostic: &Diagnostic) -> String {
    let fix = diagnostic.fix.as_ref().unwrap_or_else(|| panic!("no fix for: {}", diagnostic.explanation));
    [&text[..fix.range.start], &fix.replacement, &text[fix.range.end..]].concat()
}

#[test]
fn a_fix_undoes_the_mistake() {
    assert!(diagnose(WEB).is_empty());
    let probe = "          readinessProbe:\n            # Not the health check.\n            httpGet";
    for (right, wrong, marked, cause) in [
        ("replicas", "replica", "replica", "Did you mean `replicas`"),
        ("replicas: 2", "replicas: '2'", "replicas", "quotes"),
        ("\"yes\"", "yes", "value", "reads it as true"),
        ("\"8080\"]", "8080]", "serve", "the number 8080"),
        ("\"yes\"", "“yes”", "“yes”", "Curly"),
        ("targetPort: 8080", "targetPort: '8080'", "targetPort", "a port is a name"),
        ("apiVersion: apps", "apiVersion:\u{a0}apps", "\u{a0}", "no-break space"),
        ("Always", "always", "imagePullPolicy", "`Always` or"),
        ("apps/v1", "extensions/v1beta1", "apiVersion", "`apps/v1`"),
        ("Deployment", "deployment", "kind", "Did you mean `Deployment`"),
        ("  name: web\nspec:\n  replicas", "\u{a0}\u{a0}name: web\nspec:\n\u{a0} replicas", "\u{a0}", "no-break space"),
        ("  replicas", "\treplicas", "\treplicas: 2 # enough", "tab"),
        (probe, &probe.replace("          ", "      "), "readinessProbe", "in an item of `containers`"),
        ("  name: web\nspec:\n  replicas", "name: web\nspec:\n  replicas", "name", "under `metadata`"),
        ("        app: web", "      app: web", "app", "under `spec.template.metadata.labels`"),
        ("selector:\n    app: web", "selector:\n    app: webb", "app", "Deployment `web` have `app: web`"),
        ("---\n", "", "apiVersion", "`---`"),
    ] {
        let text = WEB.replacen(right, wrong, 1);
        let (diagnostic, words) = only(&text);
        assert_eq!(words, marked);
        assert!(diagnostic.explanation.contains(cause), "{}", diagnostic.explanation);
        assert_eq!(fixed(&text, &diagnostic), WEB);
    }
}

#[test]
fn one_syntax_error_does_not_hide_the_next() {
    let text = WEB
        .replacen("  name: web", "\tname: web", 1)
        .replacen("replicas: 2", "replicas:\u{a0}2", 1)
        .replacen("demo:v1", "{{ .Values.image }}", 1)
        .replacen("port: 80\n", "port: {{ .Values.port }}\n", 1);
    let marked: Vec<&str> = diagnose(&text).iter().map(|diagnostic| &text[diagnostic.range.clone()]).collect();
    assert_eq!(marked, ["\tname: web", "\u{a0}", "image: {{ .Values.image }}", "- port: {{ .Values.port }}"]);
    // In a block of text, tabs and braces are no mistake.
    let script =
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: c\ndata:\n  make: |\n    all:\n    \techo {{ x }}\n";
    assert_eq!(only(script).1, "\tname: c");
}

#[test]
fn a_mistake_with_no_certain_fix_is_explained_on_its_key() {
    for (right, wrong, marked, cause) in [
        ("demo:v1", "{{ .Values.image }}", "image: {{ .Values.image }}", "Helm"),
        ("  replicas: 2 # enough\n", "  replicas: 2\n  paused\n", "paused", "colon"),
        ("          image: demo:v1\n", "", "name", "`image` is missing"),
        ("        app: web", "        app: api", "labels", "every label"),
        ("        app: web", "        app: web\n        note: a b", "note", "annotation"),
        ("- containerPort", "containerPort", "ports", "must be a list"),
        ("demo:v1", "demo", "image", "latest"),
        ("port: 8080}", "port: http}", "port", "no port named"),
        ("      targetPort: 8080\n", "", "port", "`targetPort`"),
        ("  replicas: 2", "  replicas: 1\n  replicas: 2", "replicas", "twice"),
    ] {
        let text = WEB.replacen(right, wrong, 1);
        let (diagnostic, words) = only(&text);
        assert_eq!(words, marked);
        assert!(diagnostic.explanation.contains(cause) && diagnostic.fix.is_none(), "{}", diagnostic.explanation);
    }
}

#[test]
fn the_live_object_decides_what_is_immutable_and_what_rolls() {
    let cluster = with_web();
    assert_eq!(appraise(&WEB.replace("demo:v1", "demo:v2"), &cluster, "default").rollouts, ["web"]);
    assert!(appraise(&WEB.replace("replicas: 2", "replicas: 3"), &cluster, "default").rollouts.is_empty());
    assert!(
        appraise(&WEB.replace("app: web", "app: shop"), &cluster, "default").diagnostics[0]
            .message
            .ends_with("field is immutable")
    );
    assert!(
        appraise(&WEB.replace("  name: web", "  name: copy"), &cluster, "default").diagnostics[0]
            .explanation
            .contains("also selects")
    );
}

#[test]
fn what_is_kept_from_earlier_texts_changes_no_finding() {
    let (clusters, mut appraiser) = ([Cluster::new(1), with_web()], Appraiser::default());
    let slips = WEB.replace("name: web", "name: b").replace("targetPort", "targetport").replace("demo:v1", "demo");
    let whole = [WEB.replace("demo:v1", "demo:v2"), slips, WEB.replace("app: web", "app: shop")].join("---\n");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let at = random.usize(..whole.len() - 9);
        let typed = ["", "x", "\n", ": ", "\t", "\n---\n"][random.usize(..6)];
        let text = [&whole[..at], typed, &whole[at + random.usize(..9)..]].concat();
        let (cluster, namespace) = (&clusters[random.usize(..2)], ["default", "other"][random.usize(..8) / 7]);
        let (kept, fresh) = (appraiser.appraise(&text, cluster, namespace), appraise(&text, cluster, namespace));
        assert!(kept.diagnostics == fresh.diagnostics && kept.rollouts == fresh.rollouts, "{text}");
    }
}

#[test]
fn an_unchanged_document_is_not_read_or_judged_again_even_after_a_syntax_error() {
    let (cluster, mut appraiser) = (Cluster::new(1), Appraiser::default());
    let mut service_after = |text: &str| {
        appraiser.appraise(text, &cluster, "default");
        let parsed = appraiser.documents.clone().recall(WEB.split_once("---\n").unwrap().1);
        parsed.zip(appraiser.verdicts.clone().recall("Service/default/web"))
    };
    let first = service_after(WEB).unwrap();
    service_after(&WEB.replace("replicas: 2", "replicas"));
    let later = service_after(&WEB.replace("replicas: 2", "replicas: 22")).unwrap();
    assert!(Rc::ptr_eq(&first.0.value, &later.0.value) && Rc::ptr_eq(&first.1, &later.1));
    assert!(service_after("").is_none());
}

#[test]
fn a_fragment_merges_and_the_comments_stay() {
    let fragment = "livenessProbe:\n  tcpSocket:\n    port: 8080\n";
    assert!(only(fragment).0.is_fragment && !only("colour: red").0.is_fragment);
    let added = "8080}\n          livenessProbe:\n            tcpSocket:\n              port: 8080\n";
    assert_eq!(merge_fragment(fragment, WEB), Some(WEB.replace("8080}\n", added)));
    let typed = merge_fragment("spec:\n  type: NodePort\n", WEB);
    assert_eq!(typed, Some(format!("{WEB}  type: NodePort\n")));
    assert_eq!(merge_fragment("spec: {containers: [{name: web, image: x}]}", WEB), Some(WEB.replace("demo:v1", "x")));
    assert_eq!(merge_fragment(WEB, WEB), None);
}

#[test]
fn completion_and_hover_follow_the_indentation() {
    let labels = |right: &str, typed: &str| -> Vec<String> {
        let text = WEB.replacen(right, typed, 1);
        complete(&text, WEB.find(right).unwrap() + typed.len()).options.into_iter().map(|option| option.label).collect()
    };
    assert_eq!(labels("Always", "N"), ["Always", "IfNotPresent", "Never"]);
    assert_eq!(labels("value: \"yes\"", "va"), ["value", "valueFrom"]);
    let hover = hover(WEB, WEB.find("readinessProbe").unwrap() + 3).unwrap();
    assert_eq!(hover.title, "readinessProbe: Probe");
    assert!(hover.description.contains("readiness"));
}

#[test]
fn every_half_typed_text_gives_ranges_inside_it() {
    let (cluster, whole) = (Cluster::new(1), WEB.replace("enough", "충분"));
    for (cut, _) in whole.char_indices() {
        let rest = whole[cut..].char_indices().nth(3).map_or("", |(skip, _)| &whole[cut + skip..]);
        for text in [whole[..cut].to_owned(), format!("{}{rest}", &whole[..cut]), format!("{}é{rest}", &whole[..cut])]
        {
            for diagnostic in appraise(&text, &cluster, "default").diagnostics {
                assert!(
                    text.get(diagnostic.range).is_some()
                        && diagnostic.fix.is_none_or(|fix| text.get(fix.range).is_some())
                );
            }
            assert!(complete(&text, cut).from <= cut);
        }
    }
}

#[test]
fn an_explanation_finds_its_line_in_the_object_that_it_is_about() {
    let text = include_str!("../../static/example.yaml");
    let line = |object: &str, keys: &[&str]| {
        let keys: Vec<String> = keys.iter().map(|key| key.to_string()).collect();
        text[super::locate(text, &[object.to_owned()], &keys)?..].lines().next()
    };
    assert_eq!(line("deployment/web", &["maxSurge", "strategy", "replicas"]), Some("replicas: 4"));
    assert_eq!(line("service/web", &["selector"]), Some("selector: {app: web}"));
    let probe = "spec.template.spec.containers[0].readinessProbe";
    assert_eq!(line("deployment/web", &[&format!("{probe}.httpGet.path")]), Some("path: /ready"));
    assert_eq!(line("deployment/web", &[&format!("{probe}.timeoutSeconds")]), Some("readinessProbe:"));
    assert_eq!(line("deployment/other", &["image"]), None);
}

#[test]
fn stand_ins_are_offered_for_what_neither_the_text_nor_the_cluster_has() {
    let needy = |source: &str| WEB.replace("value: \"yes\"", &format!("valueFrom: {{secretKeyRef: {source}}}"));
    let text = needy("{name: db, key: tls.key}").replace("  name: web\nspec", "  name: web\n  namespace: shop\nspec");
    let (diagnostic, marked) = only(&text);
    assert!(diagnostic.severity == Severity::Error && marked == "namespace");
    assert!(diagnostic.explanation.ends_with("Namespace `shop`, Secret `db`."), "{}", diagnostic.explanation);
    let whole = fixed(&text, &diagnostic);
    assert!(whole.ends_with(&["stringData:\n  tls.key: stand-in\n---\n", &text].concat()), "{whole}");
    assert!(diagnose(&whole).is_empty());

    assert!(only(&needy("{name: db, key: url}")).0.severity == Severity::Warning);
    assert!(diagnose(&needy("{name: db, key: url, optional: true}")).is_empty());
    let misspelt = needy("{name: db, key: url}") + "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, dat: {}}";
    assert!(!only(&misspelt).0.explanation.contains("Needed"));
}
