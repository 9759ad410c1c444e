//! Markdown as a tree of a few harmless elements. A lesson may come from anyone, so its HTML stays text.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::words::say_with;

const MAX_DEPTH: usize = 16;

pub enum Prose {
    Text(String),
    /// An HTML element that takes no attribute.
    Element(&'static str, Vec<Prose>),
    /// Its address is a web page's.
    Link(String, Vec<Prose>),
}

/// One of a document's outermost blocks.
pub struct Block<'a> {
    pub tag: Tag<'a>,
    pub children: Vec<Prose>,
    /// Whether each box of its task lists is ticked.
    pub ticks: Vec<bool>,
    /// The info strings of the code blocks inside it.
    pub inner_fences: Vec<String>,
    pub line: usize,
}

pub fn blocks(markdown: &str) -> Result<Vec<Block<'_>>, String> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut blocks, mut open) = (Vec::new(), Vec::<(Tag, Vec<Prose>)>::new());
    let (mut ticks, mut inner_fences) = (Vec::new(), Vec::new());
    let (mut line, mut counted) = (1, 0);
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let prose = match event {
            Event::Start(tag) => {
                if open.is_empty() && range.start > counted {
                    line += markdown[counted..range.start].matches('\n').count();
                    counted = range.start;
                } else if open.len() == MAX_DEPTH {
                    return Err(say_with(
                        "line {}: lists, quotes and emphasis nest at most {} deep",
                        &[&line, &MAX_DEPTH],
                    ));
                }
                inner_fences.extend(fence(&tag).filter(|_| !open.is_empty()).map(str::to_owned));
                open.push((tag, Vec::new()));
                continue;
            }
            Event::End(_) => {
                let Some((tag, children)) = open.pop() else { continue };
                if open.is_empty() {
                    let (ticks, inner_fences) = (std::mem::take(&mut ticks), std::mem::take(&mut inner_fences));
                    blocks.push(Block { tag, children, ticks, inner_fences, line });
                    continue;
                }
                let is_heading_cell = matches!(open.last(), Some((Tag::TableHead, _)));
                if is_heading_cell { Prose::Element("th", children) } else { Prose::of(&tag, children) }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Prose::Text(text.into_string()),
            Event::Code(code) => Prose::Element("code", vec![Prose::Text(code.into_string())]),
            Event::SoftBreak => Prose::Text(" ".into()),
            Event::HardBreak => Prose::Element("br", Vec::new()),
            Event::TaskListMarker(is_ticked) => {
                ticks.push(is_ticked);
                continue;
            }
            _ => continue,
        };
        if let Some((_, siblings)) = open.last_mut() {
            siblings.push(prose);
        }
    }
    Ok(blocks)
}

/// What follows the backticks of a code block.
pub fn fence<'a>(tag: &'a Tag) -> Option<&'a str> {
    if let Tag::CodeBlock(pulldown_cmark::CodeBlockKind::Fenced(info)) = tag { Some(info) } else { None }
}

impl Prose {
    pub(super) fn of(tag: &Tag, children: Vec<Prose>) -> Prose {
        let name = match tag {
            Tag::Link { dest_url, .. } if dest_url.starts_with("https://") || dest_url.starts_with("http://") => {
                return Prose::Link(dest_url.to_string(), children);
            }
            Tag::Paragraph | Tag::HtmlBlock => "p",
            Tag::Heading { level: HeadingLevel::H3, .. } => "h4",
            Tag::Heading { .. } => "h5",
            Tag::BlockQuote(_) => "blockquote",
            Tag::CodeBlock(_) => "pre",
            Tag::List(Some(_)) => "ol",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Table(_) => "table",
            Tag::TableHead | Tag::TableRow => "tr",
            Tag::TableCell => "td",
            Tag::Emphasis => "em",
            Tag::Strong => "b",
            _ => "span",
        };
        Prose::Element(name, children)
    }

    pub fn into_children(self) -> Vec<Prose> {
        match self {
            Prose::Element(_, children) | Prose::Link(_, children) => children,
            text => vec![text],
        }
    }

    /// The words alone.
    pub fn plain(all: &[Prose]) -> String {
        let words = all.iter().map(|prose| match prose {
            Prose::Text(text) => text.clone(),
            Prose::Element(_, children) | Prose::Link(_, children) => Prose::plain(children),
        });
        words.collect()
    }
}
