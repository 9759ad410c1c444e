use std::fs;
use std::path::Path;

use crate::source::files;

/// One that did not would speak the language of whichever lab was drawn last.
#[test]
fn every_component_takes_up_its_own_language() {
    let mut count = 0;
    for file in files(Path::new("src/ui"), "rs") {
        for rest in fs::read_to_string(&file).unwrap().split("#[component]").skip(1) {
            let body = rest.split("\n}").next().unwrap();
            assert!(body.contains("use_language()") || body.contains(".speak()"), "{}:{body}", file.display());
            count += 1;
        }
    }
    assert!(count > 0);
}
