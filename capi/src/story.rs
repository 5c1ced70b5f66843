//! Compiling.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use raconte::{Compiler, Files, Format, Story};

use crate::status::{Failure, RaconteStatus, c_string, given, guarded, optional_text, slice, text};

/// A compiled story.
pub struct RaconteStory {
    pub(crate) story: Story,
    warnings: CString,
}

/// One of a story's files, in memory. Its bytes need no NUL at their end.
#[repr(C)]
pub struct RaconteFile {
    pub name: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

fn compile(
    compiler: Result<Compiler<impl Files>, raconte::CompileError>,
    translation: Option<&str>,
) -> Result<*mut RaconteStory, Failure> {
    let translated = compiler.map(|compiler| {
        translation.into_iter().fold(compiler, |compiler, po| compiler.translation("translation.po", po))
    });
    let story = translated
        .and_then(|compiler| compiler.compile())
        .map_err(|error| Failure(RaconteStatus::StoryError, error.to_string()))?;
    let warnings = c_string(&story.warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"));
    Ok(Box::into_raw(Box::new(RaconteStory { story, warnings })))
}

/// Compiles the story at a path, which is a file or a folder. `translation` is the text of a PO file, or null.
/// After a failure, `*story` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_story_open(
    path: *const c_char,
    translation: *const c_char,
    story: Option<&mut MaybeUninit<*mut RaconteStory>>,
) -> RaconteStatus {
    guarded(|| {
        let story = given(story)?.write(std::ptr::null_mut());
        *story = unsafe { compile(Compiler::for_paths([text(path)?]), optional_text(translation)?) }?;
        Ok(())
    })
}

/// As `raconte_story_open`, from `count` files in memory, linked or not. The first is the main file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_story_compile(
    files: *const RaconteFile,
    count: usize,
    translation: *const c_char,
    story: Option<&mut MaybeUninit<*mut RaconteStory>>,
) -> RaconteStatus {
    guarded(|| {
        let story = given(story)?.write(std::ptr::null_mut());
        let files = unsafe { slice(files, count) }?
            .iter()
            .map(|file| unsafe { Ok((text(file.name)?, slice(file.bytes, file.size)?)) });
        let files = files.collect::<Result<Vec<_>, Failure>>()?;
        let stories =
            files.iter().enumerate().filter(|(index, (name, _))| *index == 0 || Format::of(name, "").is_some());
        let compiler = Compiler::new(files.iter().copied().collect::<BTreeMap<_, _>>());
        *story = compile(Ok(stories.fold(compiler, |compiler, (_, (name, _))| compiler.file(name))), unsafe {
            optional_text(translation)
        }?)?;
        Ok(())
    })
}

/// The story's warnings as a writer reads them, or an empty string. It lives as long as the story.
#[unsafe(no_mangle)]
pub extern "C" fn raconte_story_warnings(story: Option<&RaconteStory>) -> *const c_char {
    story.map_or(c"".as_ptr(), |story| story.warnings.as_ptr())
}

/// Frees a story, or does nothing for null. Its playthroughs may go on.
#[unsafe(no_mangle)]
pub extern "C" fn raconte_story_free(story: Option<Box<RaconteStory>>) {
    drop(story);
}
