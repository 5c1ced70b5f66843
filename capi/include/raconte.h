// The C interface of raconte. Generated from capi/src; do not edit.
//
// Strings are UTF-8 and end in NUL. What you pass in is copied before the call returns.
// You free stories and playthroughs, and nothing else. What a playthrough hands out is its own, and stays valid
// for as long as the function's comment says.
// A story may be used from any threads at once, and a playthrough from one at a time.
// A null pointer that is not allowed gives RACONTE_STATUS_BAD_CALL. No panic crosses this interface.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// For `raconte_begin`: run the file's `init` even if it has run before.
#define RACONTE_RUN_INIT 1

// For `raconte_begin`: do not run it, even the first time.
#define RACONTE_SKIP_INIT 2

// For `raconte_begin`: keep the `once` and `showonce` marks of the file's last conversation.
#define RACONTE_KEEP_MARKS 4

#define RACONTE_NULL 0

#define RACONTE_BOOL 1

#define RACONTE_INTEGER 2

#define RACONTE_FLOAT 3

#define RACONTE_STRING 4

// A table from Lua. C cannot look into one, or make one.
#define RACONTE_TABLE 5

// A list from ink. `string` has its items as `LIST.NAME`, with commas between them, and `integer` their count.
// To make one, give only `string`; `NAME` alone will do where one list has it.
#define RACONTE_LIST 6

// A place in an ink story. `string` is its name, as in `knot.stitch`.
#define RACONTE_TARGET 7

// What a call came to. After any but `OK`, `raconte_last_error` says more. Later releases may add values.
typedef enum RaconteStatus {
  RACONTE_STATUS_OK,
  // The story does not compile, or cannot go on from here.
  RACONTE_STATUS_STORY_ERROR,
  // The typed text picks no option. Ask again.
  RACONTE_STATUS_NOT_UNDERSTOOD,
  // The save is damaged, newer, or another story's.
  RACONTE_STATUS_SAVE_REFUSED,
  // There is nothing to undo, or nowhere to skip to.
  RACONTE_STATUS_NOTHING_TO_DO,
  // A null pointer, bad UTF-8, no prompt to answer, or a call on a playthrough from within its own host function.
  RACONTE_STATUS_BAD_CALL,
  // A fault of raconte itself. Free the playthrough.
  RACONTE_STATUS_INTERNAL,
} RaconteStatus;

// What an event is, and which of its fields count. Later releases may add kinds: ignore one that you do not know.
typedef enum RaconteEventKind {
  // `lines[0]`.
  RACONTE_EVENT_KIND_LINE,
  // One line for each option. Call `raconte_choose` or `raconte_answer`.
  RACONTE_EVENT_KIND_OPTIONS,
  // A parser game waits for `raconte_answer`.
  RACONTE_EVENT_KIND_COMMAND,
  // The story waits for any text, through `raconte_answer`.
  RACONTE_EVENT_KIND_TEXT,
  RACONTE_EVENT_KIND_END,
  // `lines[0]`, shown alone for `seconds`, over the picture in `text` or over black.
  RACONTE_EVENT_KIND_HEADING,
  // `text` is the picture, or null for none.
  RACONTE_EVENT_KIND_BACKGROUND,
  RACONTE_EVENT_KIND_THUMBNAIL_LEFT,
  RACONTE_EVENT_KIND_THUMBNAIL_RIGHT,
  // `text` is a statement of code that nothing is bound to run.
  RACONTE_EVENT_KIND_CALL,
  // Wait for `seconds`.
  RACONTE_EVENT_KIND_PAUSE,
  // Wait until the actor in `text`, or everyone if it is null, has done speaking.
  RACONTE_EVENT_KIND_WAIT_FOR,
  // Poll `raconte_still_waiting`. `text` is the code.
  RACONTE_EVENT_KIND_WAIT_WHILE,
  RACONTE_EVENT_KIND_SHUT_UP,
  RACONTE_EVENT_KIND_ALLOW_OBJECTS,
  RACONTE_EVENT_KIND_FORBID_OBJECTS,
  // Something that this interface has no kind for. `text` describes it.
  RACONTE_EVENT_KIND_OTHER,
  // `text` is a command for the game, such as Yarn's `<<fade_out 2>>`, with its expressions filled in.
  RACONTE_EVENT_KIND_GAME_COMMAND,
  // `text` is the music to play round and round, or null for silence.
  RACONTE_EVENT_KIND_MUSIC,
  // `text` is a sound to play once.
  RACONTE_EVENT_KIND_SOUND,
} RaconteEventKind;

// A story in play.
typedef struct RacontePlay RacontePlay;

// A compiled story.
typedef struct RaconteStory RaconteStory;

// A line of the story, or an option.
typedef struct RaconteLine {
  const char *text;
  // Null for narration.
  const char *speaker;
  // The stable id that keys its voice file.
  const char *id;
  // A CSS colour, or null.
  const char *colour;
  const char *const *tags;
  size_t tag_count;
  // Whether it is the question before the options.
  bool question;
  // Whether to wait for a key or a click after it.
  bool cut;
} RaconteLine;

// A variable's value. `kind` is one of `RACONTE_NULL` to `RACONTE_TARGET`, and says which other field counts.
typedef struct RaconteValue {
  uint32_t kind;
  // For `RACONTE_INTEGER`, and 0 or 1 for `RACONTE_BOOL`.
  int64_t integer;
  double real;
  const char *string;
} RaconteValue;

// A marked range of a line's text.
typedef struct RaconteMarkup {
  const char *name;
  // In bytes of the text. `end` is past the last one.
  size_t start;
  size_t end;
  // Both have `property_count` items.
  const char *const *property_names;
  const struct RaconteValue *property_values;
  size_t property_count;
} RaconteMarkup;

typedef struct RaconteEvent {
  enum RaconteEventKind kind;
  const struct RaconteLine *lines;
  size_t line_count;
  const char *text;
  double seconds;
} RaconteEvent;

// A function of the game. The arguments are valid during the call. `*result` starts as null; a string put there must
// outlive the return, and is copied at once. Returning false stops the story, with that string as the reason.
// It must not throw or jump out.
typedef bool (*RaconteFunction)(void *context,
                                const struct RaconteValue *arguments,
                                size_t count,
                                struct RaconteValue *result);

// One of a story's files, in memory. Its bytes need no NUL at their end.
typedef struct RaconteFile {
  const char *name;
  const uint8_t *bytes;
  size_t size;
} RaconteFile;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The marked ranges of a line or option of the latest event. They are valid for as long as it is.
enum RaconteStatus raconte_markup(struct RacontePlay *play,
                                  const struct RaconteLine *line,
                                  const struct RaconteMarkup **markup,
                                  size_t *count);

// The name to show for the speaker of a line of the latest event: translated, unlike its `speaker`. Null for narration.
enum RaconteStatus raconte_speaker_name(struct RacontePlay *play,
                                        const struct RaconteLine *line,
                                        const char **name);

// The options of the latest event that cannot be picked, for showing them greyed out, and the position of each among
// all its options, from 0. They are valid for as long as the event is.
enum RaconteStatus raconte_unavailable(struct RacontePlay *play,
                                       const struct RaconteLine **options,
                                       const size_t **positions,
                                       size_t *count);

// Runs one of an ink story's functions. Play stays where it is. `result` gets its value and `printed` its text, and
// either may be null. They are valid for as long as what `raconte_get` gives.
enum RaconteStatus raconte_call(struct RacontePlay *play,
                                const char *function,
                                const struct RaconteValue *arguments,
                                size_t count,
                                struct RaconteValue *result,
                                const char **printed);

// How often play has come to an ink knot, stitch or label, or to a Yarn node.
enum RaconteStatus raconte_visits(struct RacontePlay *play, const char *target, int64_t *visits);

// The tags of an ink knot or stitch or of a Yarn node, or with `""`, of the story: a line each, or an empty string.
// It is valid for as long as what `raconte_get` gives.
enum RaconteStatus raconte_tags(struct RacontePlay *play,
                                const char *target,
                                const char **tags);

// Makes a playthrough at the story's start. With a null `seed`, its draws are unpredictable.
enum RaconteStatus raconte_play_new(const struct RaconteStory *story,
                                    const uint64_t *seed,
                                    struct RacontePlay **play);

// Frees a playthrough. It does nothing for null, or from within one of that playthrough's host functions.
void raconte_play_free(struct RacontePlay *play);

// Runs the story up to its next event, without blocking. At a prompt and at the end, it gives the same again.
// What the event points to is valid until the next `raconte_next` or `raconte_recap` on this playthrough.
enum RaconteStatus raconte_next(struct RacontePlay *play,
                                struct RaconteEvent *event);

// One of the lines that led to the prompt, from 0, to show again after a restore or an undo.
// Past the last, it gives `RACONTE_STATUS_NOTHING_TO_DO`.
enum RaconteStatus raconte_recap(struct RacontePlay *play,
                                 size_t index,
                                 struct RaconteEvent *event);

// Picks an option by its index, from 0.
enum RaconteStatus raconte_choose(struct RacontePlay *play, size_t index);

// Answers any prompt with what the player typed.
enum RaconteStatus raconte_answer(struct RacontePlay *play, const char *typed);

// Begins a conversation at `NAME`, `FILE` or `FILE#NAME`. `actor` picks its options, and may be null.
// `flags` is 0, or a sum of `RACONTE_RUN_INIT`, `RACONTE_SKIP_INIT` and `RACONTE_KEEP_MARKS`.
enum RaconteStatus raconte_begin(struct RacontePlay *play,
                                 const char *target,
                                 const char *actor,
                                 uint32_t flags);

// Begins at an ink knot or stitch that takes `count` arguments.
enum RaconteStatus raconte_begin_with(struct RacontePlay *play,
                                      const char *target,
                                      const struct RaconteValue *arguments,
                                      size_t count);

// Skips ahead to the label that `override` has named.
enum RaconteStatus raconte_skip(struct RacontePlay *play);

// After a `WAIT_WHILE` event, evaluates its code.
enum RaconteStatus raconte_still_waiting(struct RacontePlay *play, bool *waiting);

// Reads a variable. A string is valid until the next `raconte_get`, `raconte_call`, `raconte_tags`, `raconte_save`,
// `raconte_restore` or `raconte_take_notices` on this playthrough; so is what those give.
enum RaconteStatus raconte_get(struct RacontePlay *play,
                               const char *name,
                               struct RaconteValue *value);

// Sets or creates a variable.
enum RaconteStatus raconte_set(struct RacontePlay *play,
                               const char *name,
                               struct RaconteValue value);

// Lets the story call a function by name. `context` is passed to it, and stays yours.
enum RaconteStatus raconte_bind(struct RacontePlay *play,
                                const char *name,
                                RaconteFunction function,
                                void *context);

// Gives the playthrough as JSON, between any two events. Every later release opens it.
enum RaconteStatus raconte_save(struct RacontePlay *play, const char **save);

// Goes on from a save. `notes`, which may be null, gets what could not be carried over: a line each, or an empty string.
enum RaconteStatus raconte_restore(struct RacontePlay *play,
                                   const char *save,
                                   const char **notes);

// Goes back to the prompt before the last answer.
enum RaconteStatus raconte_undo(struct RacontePlay *play);

// Gives what the writer should hear of since the last call, such as a function that is not bound; or an empty string.
enum RaconteStatus raconte_take_notices(struct RacontePlay *play,
                                        const char **notices);

// Why the latest failed call on this thread failed. It stays valid until another one does.
const char *raconte_last_error(void);

// Compiles the story at a path, which is a file or a folder. `translation` is the text of a PO file, or null.
// After a failure, `*story` is null.
enum RaconteStatus raconte_story_open(const char *path,
                                      const char *translation,
                                      struct RaconteStory **story);

// As `raconte_story_open`, from `count` files in memory, linked or not. The first is the main file.
enum RaconteStatus raconte_story_compile(const struct RaconteFile *files,
                                         size_t count,
                                         const char *translation,
                                         struct RaconteStory **story);

// The story's warnings as a writer reads them, or an empty string. It lives as long as the story.
const char *raconte_story_warnings(const struct RaconteStory *story);

// Frees a story, or does nothing for null. Its playthroughs may go on.
void raconte_story_free(struct RaconteStory *story);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
