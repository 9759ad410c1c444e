//! The rules for names, label keys and label values. Each gives the server's complaints, or none.

use std::net::IpAddr;

pub type NameRule = fn(&str) -> Vec<String>;

const ALPHANUMERIC_ENDS: &str = "must start and end with an alphanumeric character";

/// Alphanumeric at both ends, with only `inner` punctuation between.
fn is_word(text: &str, inner: &str, allows_capitals: bool) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() && (allows_capitals || !c.is_ascii_uppercase());
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.chars().all(|c| is_plain(c) || inner.contains(c))
}

fn complaints(text: &str, max_length: usize, is_well_formed: bool, rule: [&str; 4]) -> Vec<String> {
    let mut found = Vec::new();
    if text.len() > max_length {
        found.push(format!("must be no more than {max_length} characters"));
    }
    if !is_well_formed {
        let [characters, ends, examples, pattern] = rule;
        found.push(format!("{characters}{ends} (e.g. {examples}, regex used for validation is '{pattern}')"));
    }
    found
}

pub fn subdomain(text: &str) -> Vec<String> {
    let rule = [
        "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ",
        ALPHANUMERIC_ENDS,
        "'example.com'",
        r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
    ];
    complaints(text, 253, text.split('.').all(|part| is_word(part, "-", false)), rule)
}

pub fn wildcard_or_subdomain(text: &str) -> Vec<String> {
    if !text.contains('*') {
        return subdomain(text);
    }
    let rule = [
        "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of \
         lower case alphanumeric characters, '-' or '.' and ",
        "end with an alphanumeric character",
        "'*.example.com'",
        r"\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
    ];
    complaints(text, 253, text.strip_prefix("*.").is_some_and(|rest| subdomain(rest).is_empty()), rule)
}

/// A domain in a pod's `dnsConfig`.
pub fn search_domain(text: &str) -> Vec<String> {
    let rule = [
        "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', and ",
        ALPHANUMERIC_ENDS,
        "'example.com'",
        r"_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\._?[a-z0-9]([-_a-z0-9]*[a-z0-9])?)*",
    ];
    let is_part = |part: &str| is_word(part.strip_prefix('_').unwrap_or(part), "-_", false);
    complaints(text, 253, text == "." || text.strip_suffix('.').unwrap_or(text).split('.').all(is_part), rule)
}

pub fn sysctl(text: &str) -> Vec<String> {
    let rule = "must have at most 253 characters and match regex \
        ^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$";
    broken(&[(text.len() > 253 || !text.split(['.', '/']).all(|part| is_word(part, "-_", false)), rule)])
}

pub fn dns_label(text: &str) -> Vec<String> {
    let rule = [
        "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ",
        ALPHANUMERIC_ENDS,
        "'my-name',  or '123-abc'",
        "[a-z0-9]([-a-z0-9]*[a-z0-9])?",
    ];
    let is_subdomain = text.split('.').all(|part| is_word(part, "-", false));
    let mut found = complaints(text, 63, is_subdomain, rule);
    if is_subdomain && text.contains('.') {
        found.push("must not contain dots".to_owned());
    }
    found
}

pub fn service_name(text: &str) -> Vec<String> {
    let rule = [
        "a DNS-1035 label must consist of lower case alphanumeric characters or '-', ",
        "start with an alphabetic character, and end with an alphanumeric character",
        "'my-name',  or 'abc-123'",
        "[a-z]([-a-z0-9]*[a-z0-9])?",
    ];
    complaints(text, 63, is_word(text, "-", false) && text.starts_with(|c: char| c.is_ascii_lowercase()), rule)
}

/// A label or annotation key: a name, perhaps after `example.com/`.
pub fn qualified_name(text: &str) -> Vec<String> {
    let rule = [
        "must consist of alphanumeric characters, '-', '_' or '.', and ",
        ALPHANUMERIC_ENDS,
        "'MyName',  or 'my.name',  or '123-abc'",
        "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]",
    ];
    let mut found = Vec::new();
    let name = match text.split_once('/') {
        None => text,
        Some((_, name)) if name.contains('/') => {
            let form = complaints("", 0, false, rule).concat();
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a qualified name {form} {prefix}")];
        }
        Some(("", name)) => {
            found.push("prefix part must be non-empty".to_owned());
            name
        }
        Some((prefix, name)) => {
            found.extend(subdomain(prefix).iter().map(|complaint| format!("prefix part {complaint}")));
            name
        }
    };
    if name.is_empty() {
        found.push("name part must be non-empty".to_owned());
    }
    for complaint in complaints(name, 63, is_word(name, "-_.", true), rule) {
        found.push(format!("name part {complaint}"));
    }
    found
}

pub fn label_value(text: &str) -> Vec<String> {
    let rule = [
        "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and ",
        ALPHANUMERIC_ENDS,
        "'MyValue',  or 'my_value',  or '12345'",
        "(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?",
    ];
    complaints(text, 63, text.is_empty() || is_word(text, "-_.", true), rule)
}

/// A key of a ConfigMap or Secret, which may become a file name.
pub fn config_key(text: &str) -> Vec<String> {
    let rule = [
        "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
        "",
        "'key.name',  or 'KEY_NAME',  or 'key-name'",
        "[-._a-zA-Z0-9]+",
    ];
    let mut found = complaints(text, 253, !text.is_empty() && is_word(&format!("a{text}a"), "-_.", true), rule);
    match text {
        "." | ".." => found.push(format!("must not be '{text}'")),
        _ if text.starts_with("..") => found.push("must not start with '..'".to_owned()),
        _ => {}
    }
    found
}

pub fn port_name(text: &str) -> Vec<String> {
    broken(&[
        (text.len() > 15, "must be no more than 15 characters"),
        (
            text.is_empty() || !is_word(&format!("a{text}a"), "-", false),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (!text.contains(|c: char| c.is_ascii_lowercase()), "must contain at least one letter (a-z)"),
        (text.contains("--"), "must not contain consecutive hyphens"),
        (text.starts_with('-') || text.ends_with('-'), "must not begin or end with a hyphen"),
    ])
}

/// Any name that fits in a URL, as RBAC objects may have.
pub fn path_segment(text: &str) -> Vec<String> {
    broken(&[
        (text == ".", "may not be '.'"),
        (text == "..", "may not be '..'"),
        (text.contains('/'), "may not contain '/'"),
        (text.contains('%'), "may not contain '%'"),
    ])
}

pub fn variable_name(text: &str) -> Vec<String> {
    let is_allowed = |character| matches!(character, ' '..='~') && character != '=';
    let rule = "a valid environment variable name must consist only of printable ASCII characters other than '='";
    broken(&[(!text.chars().all(is_allowed), rule)])
}

pub fn header_name(text: &str) -> Vec<String> {
    let rule =
        ["a valid HTTP header must consist of alphanumeric characters or '-'", "", "'X-Header-Name'", "[-A-Za-z0-9]+"];
    complaints("", 0, !text.is_empty() && is_word(&format!("a{text}a"), "-", true), rule)
}

pub fn percent(text: &str) -> Vec<String> {
    let rule =
        ["a valid percent string must be a numeric string followed by an ending '%'", "", "'1%',  or '93%'", "[0-9]+%"];
    let is_number = |number: &str| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    complaints("", 0, text.strip_suffix('%').is_some_and(is_number), rule)
}

pub fn ip_address(text: &str) -> Vec<String> {
    let is_address = text.parse::<IpAddr>().is_ok();
    broken(&[(!is_address, "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)")])
}

/// The bits of a network's address, as text, as far as its prefix goes. They follow a digit for its family.
pub fn network_prefix(cidr: &str) -> Option<String> {
    let (address, length) = cidr.split_once('/')?;
    let (family, bits) = match address.parse().ok()? {
        IpAddr::V4(address) => ('4', format!("{:032b}", address.to_bits())),
        IpAddr::V6(address) => ('6', format!("{:0128b}", address.to_bits())),
    };
    Some(format!("{family}{}", bits.get(..length.parse().ok()?)?))
}

pub fn cidr(text: &str) -> Vec<String> {
    broken(&[(network_prefix(text).is_none(), "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)")])
}

pub fn descending_path(text: &str) -> Vec<String> {
    broken(&[(text.split('/').any(|part| part == ".."), "must not contain '..'")])
}

/// A path that stays inside its volume.
pub fn relative_path(text: &str) -> Vec<String> {
    [broken(&[(text.starts_with('/'), "must be a relative path")]), descending_path(text)].concat()
}

fn broken(rules: &[(bool, &str)]) -> Vec<String> {
    rules.iter().filter(|(is_broken, _)| *is_broken).map(|(_, complaint)| (*complaint).to_owned()).collect()
}
