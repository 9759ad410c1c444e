//! `wget`, as BusyBox has it, and `curl`.

use std::net::{Ipv4Addr, SocketAddrV4};

use super::{Download, Reply};
use crate::cluster::images::Response;
use crate::cluster::network::Ask;
use crate::cluster::network::proxy::Failure;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::{SECOND, Time};

/// Each option's spellings. One that ends in `=` takes a value.
const WGET_OPTIONS: &str = "q,quiet S,server-response spider no-check-certificate O,output-document= T,timeout= \
    t,tries= header= post-data= U,user-agent=";
const CURL_OPTIONS: &str = "s,silent S,show-error f,fail i,include I,head L,location k,insecure 4 o,output= \
    w,write-out= m,max-time,connect-timeout= H,header= X,request= d,data= A,user-agent= b,cookie=";
const WGET_TIMEOUT: Time = 900 * SECOND;
const CURL_TIMEOUT: Time = 300 * SECOND;

/// Each option given, under its first spelling. The URL has no name.
struct Options<'a>(Vec<(&'static str, &'a str)>);

struct Exchange<'a> {
    /// As written, with its port if it has one.
    authority: &'a str,
    host: &'a str,
    path: String,
    port: u16,
    /// `None` when the host has no address.
    outcome: Option<(Ipv4Addr, Result<Response, Failure>)>,
}

impl<'a> Options<'a> {
    fn parse(arguments: &[&'a str], known: &'static str) -> Result<Options<'a>, String> {
        let (mut options, mut arguments) = (Vec::new(), arguments.iter().copied());
        while let Some(argument) = arguments.next() {
            let Some(mut rest) = argument.strip_prefix('-') else {
                options.push(("", argument));
                continue;
            };
            while let Some(letter) = rest.chars().next() {
                let long = rest.strip_prefix('-').map(|long| long.split_once('=').unwrap_or((long, "")));
                let (name, after) = long.unwrap_or(rest.split_at(letter.len_utf8()));
                let option = known.split(' ').find(|option| option.split([',', '=']).any(|spelling| spelling == name));
                let option = option.ok_or_else(|| format!("{argument} is not simulated in Rollout Lab"))?;
                let takes_value = option.ends_with('=');
                let value = if takes_value && after.is_empty() { arguments.next() } else { Some(after) };
                options.push((
                    option.split([',', '=']).next().unwrap_or(option),
                    value.ok_or(format!("{argument} needs a value"))?,
                ));
                rest = if takes_value { "" } else { after };
            }
        }
        match options.iter().filter(|option| option.0.is_empty()).count() {
            1 => Ok(Options(options)),
            _ => Err("give one URL".to_owned()),
        }
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|option| option.0 == name).map(|option| option.1)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn seconds(&self, name: &str) -> Option<Time> {
        let (whole, fraction) = self.get(name).map(|text| text.split_once('.').unwrap_or((text, "")))?;
        let thousandths: Time = format!("{fraction}000").get(..3)?.parse().ok()?;
        Some(Time::from(whole.parse::<u32>().unwrap_or_default()) * SECOND + thousandths).filter(|&time| time > 0)
    }
}

impl Cluster {
    fn exchange<'a>(&mut self, from: Option<Id>, options: &Options<'a>) -> Exchange<'a> {
        let url = options.get("").unwrap_or_default();
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (host, port) =
            authority.split_once(':').unwrap_or((authority, if scheme == "https" { "443" } else { "80" }));
        let (port, path) = (port.parse::<u16>().ok(), format!("/{}", path.trim_start_matches('/')));
        let address = self.resolve(from, host).zip(port).map(|(ip, port)| SocketAddrV4::new(ip, port));
        let usual_method = if options.has("d") || options.has("post-data") { "POST" } else { "GET" };
        let method = options.get("X").unwrap_or(usual_method).to_owned();
        let mut ask = Ask { host: host.to_owned(), path: path.clone(), method, headers: Vec::new() };
        for &(option, value) in &options.0 {
            match option {
                "H" | "header" => ask.add_header(value),
                "b" => ask.add_header(&format!("Cookie: {value}")),
                "A" | "U" => ask.add_header(&format!("User-Agent: {value}")),
                _ => {}
            }
        }
        let outcome = address.map(|address| (*address.ip(), self.request(from, address, &ask)));
        Exchange { authority, host, path, port: port.unwrap_or_default(), outcome }
    }

    pub(super) fn wget(&mut self, from: Option<Id>, arguments: &[&str], reply: &mut Reply) {
        let options = match Options::parse(arguments, WGET_OPTIONS) {
            Ok(options) => options,
            Err(cause) => return reply.fail(1, &format!("wget: {cause}")),
        };
        let Exchange { authority, path, port, outcome, .. } = self.exchange(from, &options);
        let Some((ip, result)) = outcome else { return reply.fail(1, &format!("wget: bad address '{authority}'")) };
        let remark = |reply: &mut Reply, line: &str| {
            if !options.has("q") {
                reply.io.eprintln(line)
            }
        };
        remark(reply, &format!("Connecting to {authority} ({ip}:{port})"));
        let response = match result {
            Ok(response) => response,
            Err(failure) => {
                let (wait, message) = match lengthened(failure, options.seconds("T").unwrap_or(WGET_TIMEOUT)) {
                    (wait, Failure::Refused) => {
                        (wait, format!("can't connect to remote host ({ip}): Connection refused"))
                    }
                    (wait, Failure::NoRoute) => {
                        (wait, format!("can't connect to remote host ({ip}): No route to host"))
                    }
                    (wait, Failure::Silence) => (wait, "download timed out".to_owned()),
                    (wait, Failure::NotSimulated) => (wait, not_simulated(authority)),
                };
                reply.at += wait;
                return reply.fail(1, &format!("wget: {message}"));
            }
        };
        if options.has("S") {
            let shown = if response.status < 400 { usize::MAX } else { 1 };
            head(&response).lines().take(shown).for_each(|line| reply.io.eprintln(&format!("  {line}")));
        }
        if response.status >= 400 {
            return reply.fail(1, &format!("wget: server returned error: {}", status_line(&response)));
        } else if options.has("spider") {
            return remark(reply, "remote file exists");
        }
        let file = options.get("O").or(path.rsplit('/').next().filter(|name| !name.is_empty())).unwrap_or("index.html");
        let progress = format!("{file:<20} 100% |{}| {:>5}  0:00:00 ETA", "*".repeat(32), response.body.len());
        let report = match file {
            _ if options.has("q") => String::new(),
            "-" => format!("writing to stdout\n{progress}\nwritten to stdout"),
            _ => format!("saving to '{file}'\n{progress}\n'{file}' saved"),
        };
        let failure = (1, Some(format!("wget: can't open '{file}'")));
        save(reply, Download { path: file.to_owned(), text: response.body.to_string(), report, failure });
    }

    pub(super) fn curl(&mut self, from: Option<Id>, arguments: &[&str], reply: &mut Reply) {
        let options = match Options::parse(arguments, CURL_OPTIONS) {
            Ok(options) => options,
            Err(cause) => return reply.fail(2, &format!("curl: {cause}")),
        };
        let Exchange { authority, host, port, outcome, .. } = self.exchange(from, &options);
        let shows_errors = !options.has("s") || options.has("S");
        let code = outcome.as_ref().and_then(|outcome| outcome.1.as_ref().ok()).map_or(0, |response| response.status);
        let (status, message) = match outcome.map(|outcome| outcome.1) {
            None => (6, format!("Could not resolve host: {host}")),
            Some(Ok(_)) if code >= 400 && options.has("f") => (22, format!("The requested URL returned error: {code}")),
            Some(Ok(response)) => {
                let head = if options.has("i") || options.has("I") { head(&response) } else { String::new() };
                let path = options.get("o").unwrap_or("-").to_owned();
                let text = head + if options.has("I") { "" } else { &response.body };
                let failure = (23, shows_errors.then(|| format!("curl: (23) Failed to open the file {path}")));
                save(reply, Download { path, text, report: String::new(), failure });
                (0, String::new())
            }
            Some(Err(failure)) => {
                let (wait, failure) = lengthened(failure, options.seconds("m").unwrap_or(CURL_TIMEOUT));
                reply.at += wait;
                match failure {
                    Failure::Silence => {
                        (28, format!("Operation timed out after {wait} milliseconds with 0 bytes received"))
                    }
                    Failure::NotSimulated => (7, not_simulated(authority)),
                    _ => (
                        7,
                        format!("Failed to connect to {host} port {port} after {wait} ms: Couldn't connect to server"),
                    ),
                }
            }
        };
        reply.status = status;
        if status != 0 && shows_errors {
            reply.io.eprintln(&format!("curl: ({status}) {message}"));
        }
        let summary =
            options.get("w").unwrap_or_default().replace("\\n", "\n").replace("%{http_code}", &format!("{code:03}"));
        match summary.contains("%{") {
            true => reply.fail(2, "curl: of the --write-out variables, only http_code is simulated in Rollout Lab"),
            false => reply.io.print(&summary),
        }
    }
}

/// How long a failure takes to show, and how it shows to a client that gives up after `timeout`.
fn lengthened(failure: Failure, timeout: Time) -> (Time, Failure) {
    match failure {
        Failure::NoRoute if timeout >= delays::NO_ROUTE => (delays::NO_ROUTE, failure),
        Failure::NoRoute | Failure::Silence => (timeout, Failure::Silence),
        _ => (0, failure),
    }
}

fn not_simulated(authority: &str) -> String {
    format!("what answers at {authority} is not simulated in Rollout Lab")
}

fn save(reply: &mut Reply, download: Download) {
    if !["-", "/dev/null"].contains(&download.path.as_str()) {
        return reply.download = Some(download);
    }
    download.report.lines().for_each(|line| reply.io.eprintln(line));
    if download.path == "-" {
        reply.io.print(&download.text);
    }
}

fn status_line(response: &Response) -> String {
    let words = match response.status {
        200 => " OK",
        401 => " Unauthorized",
        403 => " Forbidden",
        404 => " Not Found",
        500 => " Internal Server Error",
        502 => " Bad Gateway",
        503 => " Service Unavailable",
        504 => " Gateway Timeout",
        _ => "",
    };
    format!("HTTP/1.1 {}{words}", response.status)
}

fn head(response: &Response) -> String {
    format!("{}\nContent-Length: {}\nConnection: close\n\n", status_line(response), response.body.len())
}
