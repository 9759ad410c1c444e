//! Utilities that act on files, and how each words a failure.

use super::{Outcome, Run};
use crate::shell::{Files, Host, Io, MAX_BYTES, normal_path};

const MISSING: &str = "No such file or directory";
const IS_FOLDER: &str = "Is a directory";

/// A utility, its status under coreutils, then how coreutils and BusyBox name the file. Others use `1|%|%`.
const WORDINGS: &str = "cat|1|%|can't open '%'
head|1|cannot open '%' for reading|%
tail|1|cannot open '%' for reading|can't open '%'
grep|2|%|%
sed|2|can't read %|%
sort|2|cannot read: %|%
ls|2|cannot access '%'|%
chmod|1|cannot access '%'|%
touch|1|cannot touch '%'|%
mkdir|1|cannot create directory '%'|can't create directory '%'
rm|1|cannot remove '%'|can't remove '%'
cp|1|cannot stat '%'|can't stat '%'
mv|1|cannot stat '%'|can't rename '%'";

/// Prints why a file could not be used, and gives the status for it.
pub fn report(name: &str, file: &str, cause: &str, host: &dyn Host, io: &mut Io) -> i32 {
    let row = WORDINGS.split('\n').find(|row| row.split('|').next() == Some(name)).unwrap_or("|1|%|%");
    let wording = row.split('|').nth(2 + usize::from(host.is_container())).unwrap_or_default();
    io.eprintln(&format!("{name}: {}: {cause}", wording.replace("%", file)));
    1 + i32::from(row.contains('2') && (!host.is_container() || matches!(name, "grep" | "sort")))
}

pub fn read_file(files: &dyn Files, path: &str) -> Result<Vec<u8>, &'static str> {
    match files.read(path) {
        _ if path == "/dev/null" => Ok(Vec::new()),
        Some(bytes) if bytes.len() > MAX_BYTES => Err("File too large"),
        Some(bytes) => Ok(bytes),
        None if !path.is_empty() && files.list(path).is_some() => Err(IS_FOLDER),
        None => Err(MISSING),
    }
}

type Action<'a> = &'a mut dyn FnMut(&mut dyn Files, &str) -> Result<(), &'static str>;

/// Acts on the path of each operand, and reports each failure.
fn each_operand(run: &mut Run, act: Action) -> Outcome {
    let mut status = 0;
    for operand in &run.call.operands {
        if let Err(cause) = act(run.host.files(), &run.scope.path(operand)) {
            status = report(run.name, operand, cause, run.host, run.io);
        }
    }
    if run.call.operands.is_empty() && run.name != "tee" && !run.call.has('f') {
        Err("missing operand".into())
    } else {
        Ok(status)
    }
}

pub fn touch(run: &mut Run) -> Outcome {
    each_operand(run, &mut |files, path| if files.list(path).is_some() { Ok(()) } else { files.write(path, b"", true) })
}

/// Files have no modes here, and any script may be run. What is left is to tell when one is missing.
pub fn chmod(run: &mut Run) -> Outcome {
    run.call.operands.drain(..run.call.operands.len().min(1));
    each_operand(run, &mut |files, path| if read_file(files, path) == Err(MISSING) { Err(MISSING) } else { Ok(()) })
}

pub fn mkdir(run: &mut Run) -> Outcome {
    let may_exist = run.call.has('p');
    each_operand(run, &mut |files, path| match read_file(files, path) {
        Err(IS_FOLDER) if may_exist => Ok(()),
        Err(MISSING) => files.write(&format!("{path}/"), b"", false),
        _ => Err("File exists"),
    })
}

pub fn rm(run: &mut Run) -> Outcome {
    let (is_forced, is_recursive) = (run.call.has('f'), run.call.has('r') || run.call.has('R'));
    each_operand(run, &mut |files, path| match read_file(files, path) {
        Err(MISSING) if is_forced => Ok(()),
        Err(cause) if cause == MISSING || !is_recursive => Err(cause),
        _ => {
            let mut pending = vec![path.to_owned()];
            while let Some(path) = pending.pop() {
                match files.list(&path) {
                    Some(names) => {
                        files.remove(&format!("{path}/"));
                        pending.extend(names.iter().map(|name| format!("{path}/{name}")));
                    }
                    None if files.remove(&path) => {}
                    None => return Err("Read-only file system"),
                }
            }
            Ok(())
        }
    })
}

/// `cp` and `mv`.
pub fn copy(run: &mut Run) -> Outcome {
    let target = run.scope.path(&run.call.operands.pop().unwrap_or_default());
    let (moves, mut bytes_read) = (run.name == "mv", 0);
    let outcome = each_operand(run, &mut |files, path| {
        let bytes = read_file(files, path)?;
        bytes_read += bytes.len();
        let name = path.rsplit('/').next().unwrap_or_default();
        let target = if files.list(&target).is_some() { format!("{target}/{name}") } else { target.clone() };
        files.write(&target, &bytes, false)?;
        if moves && normal_path(path) != normal_path(&target) {
            files.remove(path);
        }
        Ok(())
    });
    run.call.bytes_read = bytes_read;
    outcome
}

pub fn tee(run: &mut Run) -> Outcome {
    let (input, appends) = (run.input, run.call.has('a') || run.call.memory.seen > 0);
    run.call.memory.seen = 1;
    run.write(input);
    each_operand(run, &mut |files, path| if path == "/dev/null" { Ok(()) } else { files.write(path, input, appends) })
}

pub fn ls(run: &mut Run) -> Outcome {
    if run.call.operands.is_empty() {
        run.call.operands.push(".".into());
    }
    crate::manifest::order::sort(&mut run.call.operands, &String::cmp);
    let (mut status, mut plain, mut folders) = (0, String::new(), String::new());
    for operand in &run.call.operands {
        let path = run.scope.path(operand);
        let Some(names) = run.host.files().list(&path) else {
            match read_file(run.host.files(), &path) {
                Ok(_) => plain = plain + operand + "\n",
                Err(cause) => status = report("ls", operand, cause, run.host, run.io),
            }
            continue;
        };
        if run.call.operands.len() > 1 {
            folders += &format!("\n{operand}:\n");
        }
        folders += if run.call.has('a') { ".\n..\n" } else { "" };
        for name in names.iter().filter(|name| !name.starts_with('.') || run.call.has('a') || run.call.has('A')) {
            folders = folders + name + "\n";
        }
    }
    run.io.print((plain + &folders).trim_start_matches('\n'));
    Ok(status)
}
