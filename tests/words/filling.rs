use rollout_lab::session::Session;
use rollout_lab::words::{Language, say, say_count, say_with, sentence};

/// Polish has a form for 1, one for counts that end in 2 to 4 but not 12 to 14, and one for the rest.
fn polish() -> Language {
    let form = |count: u8| match (count, count % 10, count % 100) {
        (1, ..) => 0,
        (_, 2..=4, ..12 | 15..) => 1,
        _ => 2,
    };
    let messages = [
        "Ready\0Gotowy",
        "Ready pods\0Gotowe pody",
        "is Ready.\0jest gotowy.",
        "{} in {}\0{1}: {0}",
        "{} pod\0{} pod\0{} pody\0{} podów",
    ];
    Language::install("pl".into(), (0..200).map(form).collect(), messages.map(str::to_owned).into())
}

#[test]
fn english_needs_no_catalogue() {
    assert_eq!([0_u32, 1, 2].map(|count| say_count(count, "{} pod", "{} pods")), ["0 pods", "1 pod", "2 pods"]);
    assert_eq!(say_with(r#"patch {} -p '{"a":{}}' {{ }}"#, &[&"web"]), r#"patch web -p '{"a":{}}' {{ }}"#);
}

#[test]
fn a_count_chooses_among_the_forms_of_a_language() {
    polish().speak();
    let said = [1_u32, 3, 5, 12, 22, 101, 1012, 1022].map(|count| say_count(count, "{} pod", "{} pods"));
    assert_eq!(said, ["1 pod", "3 pody", "5 podów", "12 podów", "22 pody", "101 podów", "1012 podów", "1022 pody"]);
}

#[test]
fn values_change_places_and_stay_as_they_are() {
    polish().speak();
    assert_eq!(say_with("{} in {}", &[&"Ready", &"{0} {}"]), "{0} {}: Ready");
    assert_eq!(say_with("{} in {}", &[&sentence("Ready", &[]), &1]), "1: Gotowy");
}

#[test]
fn a_text_with_no_entry_stays_english() {
    polish().speak();
    assert_eq!([say("Read"), say("Ready pod"), say("Ready pods"), say("~")], ["Read", "Ready pod", "Gotowe pody", "~"]);
}

#[test]
fn commands_print_english_in_any_language() {
    polish().speak();
    assert_eq!(say("is Ready."), "jest gotowy.");
    let output = Session::new(1).run("kubectl run web --image=demo:v1; sleep 20; lab why pod/web").output;
    assert!(output.ends_with("pod/web is Ready.\n"), "{output}");
}
