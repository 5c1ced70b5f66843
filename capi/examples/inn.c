// Plays an ink knot and a Yarn node, with what is particular to each: lists, functions, tags, commands and markup.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raconte.h"

static const char INK[] =
    "LIST Bag = (rope), lamp, key\n"
    "=== inn(name) ===\n"
    "# place: inn\n"
    "Welcome, {name}. You carry: {Bag}.\n"
    "-> END\n"
    "=== function weight(each) ===\n"
    "~ return LIST_COUNT(Bag) * each\n";

static const char YARN[] =
    "title: Bar\n"
    "---\n"
    "<<declare $coins = 1>>\n"
    "<<pour ale {$coins + 1}>>\n"
    "Keeper: That is [shake amount=3]five[/shake] coins.\n"
    "-> Pay. <<if $coins >= 5>>\n"
    "-> Run.\n"
    "===\n";

static void check(RaconteStatus status) {
    if (status != RACONTE_STATUS_OK) {
        fprintf(stderr, "%s\n", raconte_last_error());
        exit(1);
    }
}

static void show_line(RacontePlay *play, const RaconteLine *line) {
    const RaconteMarkup *markup;
    const char *name;
    size_t count;
    check(raconte_speaker_name(play, line, &name));
    printf("%s%s%s\n", name ? name : "", name ? ": " : "", line->text);
    check(raconte_markup(play, line, &markup, &count));
    for (const RaconteMarkup *range = markup; range < markup + count; range++) {
        if (strcmp(range->name, "shake") != 0) continue;
        printf("  shake \"%.*s\" by %lld\n", (int)(range->end - range->start), line->text + range->start,
               (long long)range->property_values[0].integer);
    }
}

static void show_options(RacontePlay *play, const RaconteEvent *event) {
    const RaconteLine *unavailable;
    const size_t *positions;
    size_t count;
    check(raconte_unavailable(play, &unavailable, &positions, &count));
    for (size_t i = 0; i < count; i++) printf("(%s, greyed out at %zu)\n", unavailable[i].text, positions[i]);
    for (size_t i = 0; i < event->line_count; i++) printf("%zu) %s\n", i + 1, event->lines[i].text);
}

static void play_to_a_prompt(RacontePlay *play) {
    RaconteEvent event;
    do {
        check(raconte_next(play, &event));
        if (event.kind == RACONTE_EVENT_KIND_LINE) show_line(play, event.lines);
        if (event.kind == RACONTE_EVENT_KIND_GAME_COMMAND) printf("[%s]\n", event.text);
        if (event.kind == RACONTE_EVENT_KIND_OPTIONS) show_options(play, &event);
    } while (event.kind != RACONTE_EVENT_KIND_OPTIONS && event.kind != RACONTE_EVENT_KIND_END);
}

int main(void) {
    RaconteFile files[] = {{"inn.ink", (const uint8_t *)INK, strlen(INK)}, {"bar.yarn", (const uint8_t *)YARN, strlen(YARN)}};
    RaconteStory *story;
    RacontePlay *play;
    check(raconte_story_compile(files, 2, NULL, &story));
    check(raconte_play_new(story, NULL, &play));
    raconte_story_free(story);

    const char *tags;
    check(raconte_tags(play, "inn", &tags));
    printf("tags: %s\n", tags);
    check(raconte_set(play, "Bag", (RaconteValue){.kind = RACONTE_LIST, .string = "key, Bag.lamp"}));
    check(raconte_begin_with(play, "inn", &(RaconteValue){.kind = RACONTE_STRING, .string = "Orla"}, 1));
    play_to_a_prompt(play);

    RaconteValue bag, weight;
    int64_t visits;
    check(raconte_get(play, "Bag", &bag));
    printf("bag: %s\n", bag.string);
    check(raconte_call(play, "weight", &(RaconteValue){.kind = RACONTE_INTEGER, .integer = 3}, 1, &weight, NULL));
    check(raconte_visits(play, "inn", &visits));
    printf("weight: %lld, visits: %lld\n", (long long)weight.integer, (long long)visits);

    check(raconte_begin(play, "bar.yarn#Bar", NULL, 0));
    play_to_a_prompt(play);
    raconte_play_free(play);
    return 0;
}
