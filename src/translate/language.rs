//! A translation's language, as gettext writes it and as the web does.

use std::path::Path;

/// All of ISO 639-1, and the longer codes that software is commonly translated into. Most other words of three
/// letters, such as `new` and `old`, are some language's code too, but are not meant as one.
const CODES: &str = "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv \
    dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it \
    iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb \
    nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss \
    st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu \
    ast ceb chr ckb cmn crh csb dsb fil fur gsw haw hsb jbo kab kok lij lmo mai nds nso pap sah scn sco szl tlh tok tzm \
    vec yue zgh";

/// `fr` for `FR.po` and `diner.fr.po`, `pt_BR` for `pt-br.po`, and `sr@latin` for `sr@latin.po`.
pub(super) fn in_file_name(path: &Path) -> Option<String> {
    let stem = path.file_stem().filter(|_| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("po")))?;
    let name = stem.to_str()?.rsplit('.').next()?.to_ascii_lowercase();
    let (tag, variant) = name.split_at(name.find('@').unwrap_or(name.len()));
    let mut parts = tag.split(['-', '_']);
    let mut language = parts.next().filter(|code| CODES.split(' ').any(|known| known == *code))?.to_owned();
    for part in parts {
        let is_region = part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
        language += &match part {
            "hans" | "hant" | "latn" | "cyrl" | "arab" | "deva" => {
                format!("_{}{}", part[..1].to_uppercase(), &part[1..])
            }
            _ if is_region || (part.len() == 3 && part.bytes().all(|byte| byte.is_ascii_digit())) => {
                format!("_{}", part.to_uppercase())
            }
            _ => return None,
        };
    }
    variant.bytes().skip(1).all(|byte| byte.is_ascii_alphabetic()).then(|| language + variant)
}

/// `pt-BR` for gettext's `pt_BR`, and `sr-Latn-RS` for `sr_RS@latin`.
pub(super) fn tag(header: &str) -> Option<String> {
    let tag = header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next()?.replace('_', "-");
    let script = match header.rsplit_once('@') {
        Some((_, "latin")) => "-Latn",
        Some((_, "cyrillic")) => "-Cyrl",
        _ => "",
    };
    let (language, region) = tag.split_at(tag.find('-').unwrap_or(tag.len()));
    (!language.is_empty()).then(|| [&language.to_ascii_lowercase(), script, region].concat())
}
