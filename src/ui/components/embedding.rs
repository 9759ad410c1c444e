//! The Embed dialog's content: a snippet that shows this session in another page.

use rollout_lab::words::{marked, say};
use web_sys::{Event, HtmlTextAreaElement};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use crate::host::Host;
use crate::markup::{Tag, button, div, tag};
use crate::state::sharing::{Share, Sharing, Snippet};
use crate::state::{Action, Dispatch};

const PANELS: [(&str, &str); 6] = [
    ("editor", marked("Editor")),
    ("stage", marked("Stage")),
    ("why", marked("Why")),
    ("terminal", marked("Terminal")),
    ("controls", marked("Clock")),
    ("timeline", marked("Timeline")),
];

pub fn embedding(host: &Host, sharing: &Sharing, fragment: &str, snippet: &Snippet, dispatch: &Dispatch) -> Tag {
    let choose = |snippet: Snippet| Action::Share(Share::Embed(snippet));
    let checkbox = |label: &str, is_on: bool, toggled: Snippet| {
        let input = tag("input", "").attr("type", "checkbox").checked(is_on).on_click(dispatch, choose(toggled));
        tag("label", "row").child(input).text(label)
    };
    let mut panels = PANELS.iter().map(|(name, label)| {
        let is_on = |other: &&str| snippet.panels.contains(other) != (other == name);
        let panels: Vec<_> = PANELS.iter().map(|panel| panel.0).filter(is_on).collect();
        let panels = if panels.is_empty() { snippet.panels.clone() } else { panels };
        checkbox(say(label), snippet.panels.contains(name), Snippet { panels, ..snippet.clone() })
    });
    let Snippet { is_readonly, repeats, .. } = *snippet;
    let habits = div("row wraps choices")
        .child(checkbox(say("Read-only"), is_readonly, Snippet { is_readonly: !is_readonly, ..snippet.clone() }))
        .child(checkbox(say("Replay in a loop"), repeats, Snippet { repeats: !repeats, ..snippet.clone() }));
    let mut forms = [(say("Script"), false), ("iframe", true)].into_iter().map(|(label, is_iframe)| {
        button("", label, dispatch, choose(Snippet { is_iframe, ..snippet.clone() }))
            .state("aria-pressed", is_iframe == snippet.is_iframe)
    });

    let text = markup(host, sharing, fragment, snippet);
    let field = tag("textarea", "").attr("aria-label", say("Snippet")).attr("rows", "7").flag("readonly", true);
    let field = field
        .value(&text)
        .on(ListenerKind::onfocus, |event: &Event| event.target_unchecked_into::<HtmlTextAreaElement>().select());
    let about = match () {
        _ if host.locate("").starts_with("file:") => {
            say("This copy is a file. Embed from one that is on a web server.")
        }
        _ if snippet.is_iframe => say("For sites that allow no scripts."),
        _ => say("One script, best in the page's head, serves every lab. Without it, readers see the manifest."),
    };
    let host = host.clone();
    let copy = tag("button", "primary").flag("autofocus", true).text(say("Copy"));
    let copy = copy.on(ListenerKind::onclick, move |event: &Event| host.copy(&text, event));
    div("part")
        .child(div("row wraps choices").children(&mut panels))
        .child(habits)
        .child(field)
        .child(div("row spread").child(div("segments").children(&mut forms)).child(copy))
        .child(tag("p", "muted").text(about))
}

fn markup(host: &Host, sharing: &Sharing, fragment: &str, snippet: &Snippet) -> String {
    let panels = snippet.panels.join(if snippet.is_iframe { "+" } else { " " });
    let options = [
        ("panels", panels.as_str(), true),
        ("readonly", "", snippet.is_readonly),
        ("loop", "", snippet.repeats),
        ("start", "0", snippet.repeats),
    ];
    let spell = |(name, value, _): &(&str, &str, bool)| match (value.is_empty(), snippet.is_iframe) {
        (true, _) => name.to_string(),
        (false, true) => format!("{name}={value}"),
        (false, false) => format!("{name}=\"{value}\""),
    };
    let options: Vec<String> = options.iter().filter(|option| option.2).map(spell).collect();
    if snippet.is_iframe {
        let address = escaped(&[&host.locate("embed.html"), "?", &options.join("&"), fragment].concat());
        return format!("<iframe src=\"{address}\" title=\"Rollout Lab\" width=\"100%\" height=\"860\"></iframe>");
    }
    let (script, options) = (escaped(&host.locate("rollout-lab.js")), options.join(" "));
    // Markdown ends a block of HTML at a blank line.
    let lines = sharing.open_text.trim_end().lines().filter(|line| !line.trim().is_empty());
    let fallback = escaped(&lines.collect::<Vec<_>>().join("\n"));
    format!(
        "<script type=\"module\" src=\"{script}\" blocking=\"render\"></script>\n<rollout-lab {options} src=\"{fragment}\">\n\
         <pre><code class=\"language-yaml\">{fallback}</code></pre>\n</rollout-lab>"
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
