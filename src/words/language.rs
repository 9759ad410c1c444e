//! The catalogues that have been loaded, and which of them is in use.

use std::cell::Cell;

/// Cheap to copy. The default is English, which needs no catalogue.
#[derive(Clone, Copy, Default)]
pub struct Language(Option<&'static Catalogue>);

struct Catalogue {
    code: String,
    /// Which form of a message each count below 200 takes. Larger counts go by their last two digits.
    forms: Vec<u8>,
    /// Each the English and then its forms, parted by NUL, in the order of their bytes.
    messages: Vec<String>,
    earlier: Language,
}

thread_local! {
    static NEWEST: Cell<Language> = const { Cell::new(Language(None)) };
    static CURRENT: Cell<Language> = const { Cell::new(Language(None)) };
}

impl Language {
    /// Keeps a catalogue for as long as the program runs. static/build/languages.js writes its parts.
    pub fn install(code: String, forms: Vec<u8>, messages: Vec<String>) -> Language {
        let catalogue = Catalogue { code, forms, messages, earlier: NEWEST.get() };
        NEWEST.set(Language(Some(Box::leak(Box::new(catalogue)))));
        NEWEST.get()
    }

    /// One that has been installed.
    pub fn named(code: &str) -> Option<Language> {
        let mut installed = std::iter::successors(Some(NEWEST.get()), |newer| Some(newer.0?.earlier));
        installed.find(|language| language.code() == code)
    }

    pub fn current() -> Language {
        CURRENT.get()
    }

    /// Labs share a thread, so each calls this whenever its turn comes.
    pub fn speak(self) {
        CURRENT.set(self);
    }

    /// Such as `en` or `ko`.
    pub fn code(self) -> &'static str {
        self.0.map_or("en", |catalogue| &catalogue.code)
    }

    pub(super) fn translate(self, english: &str, count: u64) -> Option<&'static str> {
        let Catalogue { forms, messages, .. } = self.0?;
        let message = messages.get(messages.partition_point(|message| message.as_str() < english))?;
        let translations = message.strip_prefix(english)?.strip_prefix('\0')?;
        let form = forms.get(count.min(100 + count % 100) as usize)?;
        translations.split('\0').take(usize::from(*form) + 1).last()
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code()
    }
}
