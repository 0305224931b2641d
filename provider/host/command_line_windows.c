/* Splits a Windows command line where it lies, because a copy would hold any key that is in it. */
#include "host/command_line.h"

#include <string.h>

struct splitter {
    struct lea_command_parser *parser;
    const char *next;
    bool (*leads_pair)(char byte);
    bool quoted;
};

static void feed(struct splitter *line, char byte)
{
    lea_command_parser_feed(line->parser, &byte, 1);
}

static bool argument_goes_on(const struct splitter *line)
{
    return *line->next != '\0' && (line->quoted || (*line->next != ' ' && *line->next != '\t'));
}

/* Returns the next character's size in bytes. The second of two can look like a backslash. */
static size_t character_size(const struct splitter *line)
{
    return line->next[1] != '\0' && line->leads_pair(line->next[0]) ? 2 : 1;
}

static void feed_unchanged(struct splitter *line, size_t size)
{
    lea_command_parser_feed(line->parser, line->next, size);
    line->next += size;
}

/* In the program's name a backslash escapes nothing. */
static void feed_program(struct splitter *line)
{
    while (argument_goes_on(line)) {
        const size_t size = character_size(line);
        const char character = *line->next;

        line->next += size;
        if (size == 2)
            feed(line, '?');
        else if (character == '"')
            line->quoted = !line->quoted;
        else if (character == '\\')
            feed(line, '/');
        else if (character >= 'A' && character <= 'Z')
            feed(line, (char)(character - 'A' + 'a'));
        else
            feed(line, character);
    }
    feed(line, '\0');
}

/* Backslashes escape each other only before a quote. Between quotes, two quotes stand for one. */
static void feed_quote(struct splitter *line, size_t backslashes)
{
    for (size_t i = 0; i < backslashes / 2; i++)
        feed(line, '\\');
    line->next += backslashes + 1;
    if (backslashes % 2 == 1)
        feed(line, '"');
    else if (line->quoted && *line->next == '"')
        feed(line, *line->next++);
    else
        line->quoted = !line->quoted;
}

static void feed_argument(struct splitter *line)
{
    while (argument_goes_on(line)) {
        const size_t backslashes = strspn(line->next, "\\");

        if (line->next[backslashes] == '"')
            feed_quote(line, backslashes);
        else
            feed_unchanged(line, backslashes > 0 ? backslashes : character_size(line));
    }
    feed(line, '\0');
}

void lea_command_parser_feed_windows(struct lea_command_parser *parser, const char *line,
                                     bool (*leads_pair)(char byte))
{
    struct splitter splitter = {.parser = parser, .next = line, .leads_pair = leads_pair};

    feed_program(&splitter);
    while (*(splitter.next += strspn(splitter.next, " \t")) != '\0')
        feed_argument(&splitter);
}
