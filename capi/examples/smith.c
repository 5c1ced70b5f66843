// Holds a conversation with a function bound, saves at its prompt, and finishes it in a second playthrough.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raconte.h"

static const char SMITH[] =
    ":start\n"
    "smith: \"{wipe_brow}What do you need?\"\n"
    "1 \"A sword.\" -> sword [gold >= price(\"sword\")]\n"
    "2 \"Nothing.\" -> exit\n"
    ":sword\n"
    "!gold -= price(\"sword\")\n"
    "pause 0.5\n"
    "smith: \"Mind the edge.\"\n";

static void check(RaconteStatus status) {
    if (status != RACONTE_STATUS_OK) {
        fprintf(stderr, "%s\n", raconte_last_error());
        exit(1);
    }
}

static bool price(void *context, const RaconteValue *arguments, size_t count, RaconteValue *result) {
    if (count != 1 || arguments[0].kind != RACONTE_STRING) {
        *result = (RaconteValue){.kind = RACONTE_STRING, .string = "Name one item."};
        return false;
    }
    *result = (RaconteValue){.kind = RACONTE_INTEGER, .integer = *(int *)context};
    return true;
}

// A game would pull one event whenever it is ready for one.
static void play_to_a_prompt(RacontePlay *play) {
    RaconteEvent event;
    do {
        check(raconte_next(play, &event));
        if (event.kind == RACONTE_EVENT_KIND_LINE) {
            const RaconteLine *line = event.lines;
            printf("%s (%s): %s\n", line->speaker, line->tag_count ? line->tags[0] : "still", line->text);
        } else if (event.kind == RACONTE_EVENT_KIND_PAUSE) {
            printf("[%.1f s]\n", event.seconds);
        } else if (event.kind == RACONTE_EVENT_KIND_OPTIONS) {
            for (size_t i = 0; i < event.line_count; i++) printf("%zu) %s\n", i + 1, event.lines[i].text);
        }
    } while (event.kind != RACONTE_EVENT_KIND_OPTIONS && event.kind != RACONTE_EVENT_KIND_END);
}

int main(void) {
    RaconteFile file = {"smith.yack", (const uint8_t *)SMITH, strlen(SMITH)};
    RaconteStory *story;
    check(raconte_story_compile(&file, 1, NULL, &story));

    int todays_price = 5;
    RacontePlay *first, *second;
    check(raconte_play_new(story, NULL, &first));
    check(raconte_play_new(story, NULL, &second));
    raconte_story_free(story);
    check(raconte_bind(first, "price", price, &todays_price));
    check(raconte_bind(second, "price", price, &todays_price));

    check(raconte_set(first, "gold", (RaconteValue){.kind = RACONTE_INTEGER, .integer = 8}));
    play_to_a_prompt(first);
    const char *save;
    check(raconte_save(first, &save));
    check(raconte_restore(second, save, NULL));
    raconte_play_free(first);

    check(raconte_choose(second, 0));
    play_to_a_prompt(second);
    RaconteValue gold;
    check(raconte_get(second, "gold", &gold));
    printf("gold: %lld\n", (long long)gold.integer);
    raconte_play_free(second);
    return 0;
}
