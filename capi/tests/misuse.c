// Every wrong call is a status, and the rest of the interface does what its header says.

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <string.h>

#include "raconte.h"

#define IS(status, call) assert((call) == RACONTE_STATUS_##status)

static RaconteStatus compile(const char *name, const char *text, RaconteStory **story) {
    RaconteFile file = {name, (const uint8_t *)text, strlen(text)};
    return raconte_story_compile(&file, 1, NULL, story);
}

static bool reenter(void *play, const RaconteValue *arguments, size_t count, RaconteValue *result) {
    assert(count == 2 && arguments[0].real == 1.5 && arguments[1].kind == RACONTE_BOOL);
    IS(BAD_CALL, raconte_choose(play, 0));
    raconte_play_free(play);
    *result = (RaconteValue){.kind = RACONTE_STRING, .string = "It is stuck."};
    return false;
}

static void compiling(void) {
    RaconteStory *story;
    IS(STORY_ERROR, compile("a.yack", ":start\nwhisper", &story));
    assert(story == NULL && strstr(raconte_last_error(), "a.yack:2"));
    IS(STORY_ERROR, compile("a.yack", "\xff", &story));
    IS(STORY_ERROR, raconte_story_compile(NULL, 0, NULL, &story));
    IS(STORY_ERROR, raconte_story_open("no/such/story.yack", NULL, &story));
    IS(BAD_CALL, raconte_story_compile(NULL, 1, NULL, &story));
    IS(BAD_CALL, raconte_story_open("\xff", NULL, &story));
    IS(BAD_CALL, raconte_story_open("a.yack", NULL, NULL));
    IS(OK, compile("a.yack", ":start\n-> nowhere", &story));
    assert(strstr(raconte_story_warnings(story), "nowhere"));
    raconte_story_free(story);
    raconte_story_free(NULL);
    raconte_play_free(NULL);
}

static void playing(void) {
    RaconteStory *story;
    RacontePlay *play;
    RaconteEvent event;
    RaconteValue value;
    const char *text;
    bool waiting;
    uint64_t seed = 1;
    IS(OK, compile("a.yack", ":start\noverride ask\nwaitwhile busy\n:ask\na: SAY(7,\"Well?\") [!has()]\n1 \"Go.\" -> go\n:go\n!open(1.5, YES)", &story));
    IS(BAD_CALL, raconte_play_new(NULL, NULL, &play));
    IS(OK, raconte_play_new(story, &seed, &play));
    IS(BAD_CALL, raconte_next(NULL, &event));
    IS(BAD_CALL, raconte_next(play, NULL));
    IS(BAD_CALL, raconte_choose(play, 0));
    IS(BAD_CALL, raconte_bind(play, "open", NULL, NULL));
    IS(BAD_CALL, raconte_set(play, "x", (RaconteValue){.kind = 99}));
    IS(BAD_CALL, raconte_set(play, "x", (RaconteValue){.kind = RACONTE_STRING}));
    IS(BAD_CALL, raconte_set(play, "x", (RaconteValue){.kind = RACONTE_FLOAT, .real = NAN}));
    IS(BAD_CALL, raconte_begin(play, "nowhere", NULL, 0));
    IS(NOTHING_TO_DO, raconte_undo(play));
    IS(SAVE_REFUSED, raconte_restore(play, "{", &text));

    IS(OK, raconte_set(play, "busy", (RaconteValue){.kind = RACONTE_STRING, .string = "très"}));
    IS(OK, raconte_get(play, "busy", &value));
    assert(!strcmp(value.string, "très"));
    IS(OK, raconte_begin(play, "a.yack#start", "ray", RACONTE_KEEP_MARKS));
    IS(OK, raconte_next(play, &event));
    IS(OK, raconte_still_waiting(play, &waiting));
    assert(event.kind == RACONTE_EVENT_KIND_WAIT_WHILE && waiting);
    IS(OK, raconte_skip(play));
    IS(OK, raconte_next(play, &event));
    IS(OK, raconte_take_notices(play, &text));
    assert(!strcmp(event.lines[0].id, "7") && strstr(text, "has"));

    IS(OK, raconte_next(play, &event));
    IS(BAD_CALL, raconte_choose(play, 1));
    IS(NOT_UNDERSTOOD, raconte_answer(play, "hm"));
    IS(OK, raconte_bind(play, "open", reenter, play));
    IS(OK, raconte_answer(play, "go."));
    IS(OK, raconte_next(play, &event));
    assert(!strcmp(event.lines[0].speaker, "ray"));
    IS(STORY_ERROR, raconte_next(play, &event));
    assert(strstr(raconte_last_error(), "It is stuck."));

    IS(OK, raconte_undo(play));
    IS(OK, raconte_recap(play, 0, &event));
    assert(!strcmp(event.lines[0].text, "Well?"));
    IS(NOTHING_TO_DO, raconte_recap(play, 1, &event));
    IS(OK, raconte_save(play, &text));
    IS(OK, raconte_restore(play, text, &text));
    assert(!strcmp(text, ""));
    raconte_play_free(play);
    raconte_story_free(story);
}

static void scenes(void) {
    RaconteStory *story;
    RacontePlay *play;
    RaconteEvent event;
    IS(OK, compile("a.xml", "<Scene name='s'><Narrative name='n'><Snippet color='#38c'>${('a'):rep(2)}</Snippet></Narrative></Scene>", &story));
    IS(OK, raconte_play_new(story, NULL, &play));
    IS(OK, raconte_next(play, &event));
    assert(!strcmp(event.lines[0].text, "aa") && !strcmp(event.lines[0].colour, "#3388cc") && !event.lines[0].speaker);
    raconte_play_free(play);
    raconte_story_free(story);
}

int main(void) {
    compiling();
    playing();
    scenes();
    return 0;
}
