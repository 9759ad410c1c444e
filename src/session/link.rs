//! A saved session as a URL fragment: `#session=1.` and its text, compressed with zlib, in URL-safe Base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::saved::{MAX_SAVED_BYTES, Saved, Unreadable, VERSION};

const LINK_PREFIX: &str = "#session=";
/// Browsers take more, but chat and mail programs do not.
pub const MAX_LINK_LENGTH: usize = 32_000;
const COMPRESSION_LEVEL: u8 = 9;

impl Saved {
    /// `None` if it is too long for a link.
    pub fn to_link(&self) -> Option<String> {
        let compressed = compress_to_vec_zlib(self.to_text()?.as_bytes(), COMPRESSION_LEVEL);
        let fragment = format!("{LINK_PREFIX}{VERSION}.{}", BASE64.encode(compressed));
        (fragment.len() <= MAX_LINK_LENGTH).then_some(fragment)
    }

    /// Reads a fragment that anyone may have written. zlib's checksum tells whether all of it has come.
    pub fn from_link(fragment: &str) -> Result<Saved, Unreadable> {
        let parts = fragment.strip_prefix(LINK_PREFIX).and_then(|rest| rest.split_once('.'));
        let (version, data) = parts.ok_or(Unreadable::Damaged)?;
        Unreadable::check_version(version.parse().ok())?;
        // A link that ends a sentence is often copied with the punctuation.
        let data = data.trim_end_matches(['.', ',', ')']);
        if data.len() > MAX_LINK_LENGTH {
            return Err(Unreadable::TooLarge);
        }
        let compressed = BASE64.decode(data).map_err(|_| Unreadable::Damaged)?;
        match decompress_to_vec_zlib_with_limit(&compressed, MAX_SAVED_BYTES) {
            Ok(text) => Saved::from_text(&text),
            Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(Unreadable::TooLarge),
            Err(_) => Err(Unreadable::Damaged),
        }
    }
}
