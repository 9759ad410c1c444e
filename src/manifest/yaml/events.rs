//! The events of one YAML document, from libyaml, of which kubectl's own parser is a port.
//!
//! Its wrappers will not do: serde_yaml hides quotes and tags and mixes up anchors that share a name, and
//! libyaml-safer panics on `[!a,`. So this file has the project's only unsafe code.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

pub enum Token {
    Scalar {
        text: String,
        tag: String,
        is_plain: bool,
    },
    Alias(String),
    StartList,
    StartMap,
    /// Of a list or a map.
    End,
}

pub struct Event {
    pub token: Token,
    /// Empty if the node defines none.
    pub anchor: String,
    pub range: Range<usize>,
}

pub struct Problem {
    pub message: String,
    /// As Go reports it, where 0 is none.
    pub line: u64,
    pub offset: usize,
}

pub struct Parser<'a> {
    /// Boxed, since it points at itself.
    state: Box<MaybeUninit<unsafe_libyaml::yaml_parser_t>>,
    source: PhantomData<&'a str>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Parser<'a> {
        let mut state = Box::<unsafe_libyaml::yaml_parser_t>::new_uninit();
        // SAFETY: the first call fills the state, which never moves, and `source` outlives it.
        unsafe {
            assert!(unsafe_libyaml::yaml_parser_initialize(state.as_mut_ptr()).ok);
            unsafe_libyaml::yaml_parser_set_encoding(state.as_mut_ptr(), unsafe_libyaml::YAML_UTF8_ENCODING);
            unsafe_libyaml::yaml_parser_set_input_string(state.as_mut_ptr(), source.as_ptr(), source.len() as u64);
        }
        Parser { state, source: PhantomData }
    }

    /// `None` at the end of the first document.
    pub fn next_event(&mut self) -> Result<Option<Event>, Problem> {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: the state is initialised. A call that succeeds fills the event, which is copied and then freed.
        let (kind, event) = unsafe {
            if !unsafe_libyaml::yaml_parser_parse(self.state.as_mut_ptr(), raw.as_mut_ptr()).ok {
                return Err(self.problem());
            }
            let read = (raw.assume_init_ref().type_, copied(raw.assume_init_ref()));
            unsafe_libyaml::yaml_event_delete(raw.as_mut_ptr());
            read
        };
        match kind {
            unsafe_libyaml::YAML_STREAM_START_EVENT | unsafe_libyaml::YAML_DOCUMENT_START_EVENT => self.next_event(),
            _ => Ok(event),
        }
    }

    fn problem(&self) -> Problem {
        // SAFETY: the state is initialised, and its problem is null or a constant.
        let (state, message) = unsafe {
            let state = self.state.assume_init_ref();
            (state, text_at(state.problem.cast()))
        };
        let (line, offset) = match (state.error, state.problem_mark) {
            (unsafe_libyaml::YAML_READER_ERROR, _) => (0, state.problem_offset),
            // Go counts from 1 for an error of spelling, but from 0 for one of grammar.
            (unsafe_libyaml::YAML_SCANNER_ERROR, mark) if mark.line > 0 => (mark.line + 1, mark.index),
            (_, mark) => (mark.line, mark.index),
        };
        Problem { message, line, offset: offset as usize }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` initialised it.
        unsafe { unsafe_libyaml::yaml_parser_delete(self.state.as_mut_ptr()) }
    }
}

/// # Safety
/// The event must be one that the parser gave, and not yet freed.
unsafe fn copied(event: &unsafe_libyaml::yaml_event_t) -> Option<Event> {
    // SAFETY: the type tells which member of the union is set.
    let (token, anchor) = unsafe {
        match event.type_ {
            unsafe_libyaml::YAML_SCALAR_EVENT => {
                let scalar = event.data.scalar;
                let text = String::from_utf8_lossy(std::slice::from_raw_parts(scalar.value, scalar.length as usize));
                let is_plain = scalar.style == unsafe_libyaml::YAML_PLAIN_SCALAR_STYLE;
                (Token::Scalar { text: text.into_owned(), tag: text_at(scalar.tag), is_plain }, text_at(scalar.anchor))
            }
            unsafe_libyaml::YAML_ALIAS_EVENT => (Token::Alias(text_at(event.data.alias.anchor)), String::new()),
            unsafe_libyaml::YAML_SEQUENCE_START_EVENT => (Token::StartList, text_at(event.data.sequence_start.anchor)),
            unsafe_libyaml::YAML_MAPPING_START_EVENT => (Token::StartMap, text_at(event.data.mapping_start.anchor)),
            unsafe_libyaml::YAML_SEQUENCE_END_EVENT | unsafe_libyaml::YAML_MAPPING_END_EVENT => {
                (Token::End, String::new())
            }
            _ => return None,
        }
    };
    Some(Event { token, anchor, range: event.start_mark.index as usize..event.end_mark.index as usize })
}

/// # Safety
/// The pointer must be null, or lead to bytes that end with a zero.
unsafe fn text_at(pointer: *const u8) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: as the caller promises.
    String::from_utf8_lossy(unsafe { CStr::from_ptr(pointer.cast()) }.to_bytes()).into_owned()
}
