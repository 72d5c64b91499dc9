"""Ordinary phrasings and their look-alikes, for the rules that weigh descriptions."""

import json
import re

import pytest

import webmcp_lint

# Each row: the severity or `-`, the name with its parameters, and the description.
VAGUE = """
warning find_books(query)       Tool for finding books.
warning find_books(query)       Use this tool to find books when needed.
warning find_books(query)       Allows the user to find books.
warning find_books(query)       Use this when the user wants to find books.
warning find_books(query)       Finds books with the given parameters.
warning list_categories()       Lists a category.
warning get_weather(city)       Gets weather information.
warning save_note(text)         A helper function for saving notes in the app.
warning export_loans()          Provides the ability to export loans.
warning basket(what)            Performs various basket operations.
warning do_it(what)             Performs various operations on the basket.
warning update_loan(id)         Handles loan operations.
warning update_settings(key)    Manages user preferences.
warning shelf(what)             This tool is used to manage books.
warning close_ticket(id)        Takes care of the ticket appropriately.
warning apply(value)            Processes the request and does the necessary things.
warning apply(value)            Does something with the data.
warning apply(value)            Processes the input.
warning apply(value)            Processes the given input and returns the result.
warning apply(value)            Does whatever is needed with the thing.
warning loan_step(id)           Performs the requested operation on the loan.
warning assist(text)            A useful general purpose helper for various tasks.
warning update_record(id)       Updates the relevant information.
warning sign_in(email)          Sign in.
warning cast_spell()            Cast spell
warning crear_cita(fecha)       Crear una cita.
warning find_books(query)       Enter a description here
warning find_books(query)       Describe what this tool does.
info    get_loans()             Retrieves the loans.
info    delete_note(id)         Remove the specified note.
info    get_book(id)            Get the details of a book by id.
info    loan_stats()            Show loan statistics.
info    get_book(id)            Get one book with full details. Example: { "id": "b1" }
info    clear_basket()          Clear the basket.
-       go_to_checkout()        Go to checkout.
-       scroll_to_top()         Scrolls to the top.
-       clear_basket()          Empty the basket.
-       get_basket()            List what is in the basket.
-       run_query(sql)          Run a query and return the rows.
-       undo()                  Undo the last move.
-       renew_loan(id)          Renew a loan by id.
-       list_loans()            List overdue loans.
-       list_loans()            List your loans.
-       add_to_basket(id)       Add an item to the basket.
-       get_user(id)            Get the user's handle.
-       list_fields()           List the required fields.
-       get_books(id)           Get related books.
-       start_game()            Start an easy game.
-       run_job(id)             Run the job now.
-       pay(amount)             Process a card payment.
-       end(id)                 Kill a process.
-       zoom_map()              Zoom in on the map.
-       get_status()            Get the system's status.
-       tabs(what)              Manage tabs: open, close or pin one.
-       basket(what)            Manages the basket. Adds or removes one line.
-       refund(id)              Handles refunds for orders paid by card within 30 days.
-       get_book(id)            Get a book's details: title, author and shelf.
-       get_book(id)            Get a book's details. Example: { "title": "Emma" }
-       get_weather(city)       获取天气
-       find_books(query)       本を検索
-       find_books(query)       책 검색
-       find_books(query)       Busca libros.
"""
# Each paragraph: the severity or `-`, and two tools of one page. `<name>` is a form.
SIMILAR = """
warning
search_books(query) Search the catalogue.
findBook(keyword, limit) Find books whose title matches the text.

warning
books.search(q) 本を検索します。
books.look_up(text) キーワードで本を探します。

warning
search_books(query) Busca libros del catálogo por palabra clave.
find_books(query) Encuentra novelas cuyo título coincida.

warning
list_loans() List the loans with their due dates.
get_all_loans() Return every loan of the member.

warning
get_loan(id) Get a loan with its due date.
lookup_loan_by_id(loanId) Look up one loan.

warning
get_basket() Get the lines and the total of the basket.
view_basket() Returns what is in the basket.

warning
delete_note(id) Delete a note by id.
remove_note(note_id) Remove one note from the list.

warning
book_room(date) Book a study room for one day.
hold_space(date) Use this tool to reserve the study room for one day.

warning
renew_loan(code) Renew a loan for three weeks.
<renew_loan_form>(code) Extend a loan by submitting the form.

warning
renew_loan(code) 貸出を延長します。
<renew_loan_form>(code) フォームで貸出期間を延ばします。

warning
send_message(email, body) Send a message to the library's staff.
<contact>(email, body) Send a message to the library.

info
delete_note(id) メモを消します。
remove_note(id) メモを取り除きます。

-
search_books(query) Search the catalogue by keyword.
search_authors(query) Search the authors by keyword.

-
search_loans(query) Search the loans by keyword.
lookup_loan(id) Look up one loan by its number.

-
search_books(query) Search the whole catalogue.
find_books(query) Find books on the user's shelf.

-
search_books(query) Search for books in the town branch.
find_books(query) Find books in the county archive.

-
search_books(query) Search the catalogue by keyword.
find_books(query) Find books by their exact title.

-
search_books(query) 本を検索します。
find_books(query) 予約できる本だけを探します。ほかはsearch_booksを使います。

-
get_loan() Get the loan that is open.
list_loans() List the loans with their due dates.

-
get_basket() Get the lines of the basket.
show_basket() Slide the basket into sight.

-
get_book(id) Get the title of a book.
return_book(id) Hand a book back.

-
remove_photo(id) Take a photo out of the album.
delete_photo(id) Move a photo to the bin.

-
get_book(id) Get a summary of a book.
get_book_details(id) Get a book with its reviews.

-
to_miles(value) Convert from kilometres to miles.
to_kilometres(value) Convert from miles to kilometres.

-
create_tool(name) Register a saw or a drill.
create_function(name) Plan a party in the hall.

-
search_reviews(query) Search the book reviews.
<search>(q) Search the books.

-
check_booking(date, guests) Check whether a table is free.
<book_table>(date, guests) Reserve a table.

-
<contact>(body) Send a message through the contact form.
<support>(body) Send a message through the support form.
"""


def markup(row, more=""):
    name, listed, description = re.fullmatch(r"(\S+?)\((.*?)\) +(.*)", row).groups()
    keys = re.findall(r"\w+", listed)
    if name.startswith("<"):
        fields = "".join(f'<input name="{key}">' for key in keys)
        return f'<form toolname="{name[1:-1]}" tooldescription="{description}">{fields}</form>'
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in keys}}
    tool = json.dumps({"name": name, "description": description, "inputSchema": schema})
    return f"<script>document.modelContext.registerTool({tool[:-1]}, {more} execute }});</script>"


def findings(project, rule, *lines):
    project.write({"index.html": "\n".join(lines)})
    return webmcp_lint.lint(select=[rule]).findings


@pytest.mark.parametrize("row", VAGUE.strip().split("\n"), ids=lambda row: " ".join(row.split()))
def test_vague_description(project, row):
    expected, tool = row.split(maxsplit=1)
    found = findings(project, "vague-description", markup(tool))
    assert [f.severity for f in found] == [expected] * (expected != "-")


@pytest.mark.parametrize("space", ["\xa0", "  ", "\t"])
def test_the_kind_of_space_changes_no_finding(project, space):
    def judged(space):
        rows = [row.split(maxsplit=1)[1] for row in VAGUE.strip().split("\n")]
        split = [re.fullmatch(r"(\S+?\(.*?\) +)(.*)", row).groups() for row in rows]
        tools = [markup(head + text.replace(" ", space)) for head, text in split]
        project.write({"index.html": "\n".join(tools)})
        return [(f.rule, f.severity, f.line) for f in webmcp_lint.lint().findings]

    plain = judged(" ")
    assert len(plain) > 30
    assert sorted(judged(space)) == sorted(plain)


def test_an_output_schema_says_which_details(project):
    tool = markup("get_book(id) Get book details.", 'outputSchema: { type: "object" },')
    assert not findings(project, "vague-description", tool)


@pytest.mark.parametrize("pair", SIMILAR.strip().split("\n\n"))
def test_similar_descriptions(project, pair):
    expected, *tools = pair.split("\n")
    found = findings(project, "similar-descriptions", *map(markup, tools))
    assert [(f.severity, f.line) for f in found] == [(expected, 2)] * (expected != "-")


def test_synonyms_need_one_page_and_a_known_input(project):
    first = markup("search_books(query) Search the catalogue.")
    second = markup("find_books(query) Find books by keyword.")
    unknown = second.replace('"properties": {', '"properties": { ...more,')
    assert not findings(project, "similar-descriptions", first, unknown)
    assert not findings(project.write({"other.html": second}), "similar-descriptions", first)


@pytest.mark.parametrize("rule", ["vague-description", "similar-descriptions"])
def test_a_config_may_make_them_errors(project, rule):
    project.write({".webmcp-lint.yaml": f"rules: {{{rule}: error}}"})
    rows = ["search_books(query) Search the catalogue.", "find_books(query) Find books as needed."]
    assert [f.severity for f in findings(project, rule, *map(markup, rows))] == ["error"]


def test_the_same_words_are_reported_at_the_later_tool(project):
    rows = ["<hold_form>(id) Keep a book at the desk.", "hold(id) Keep a book at the desk."]
    found = findings(project, "similar-descriptions", *map(markup, rows))
    assert [(f.tool, f.line) for f in found] == [("hold", 2)]


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        ("{}", 1000),
        ("preset: strict", 500),
        ("rules: {text-too-long: {description: 500}}", 500),
        ("rules: {text-too-long: {description: 80}}", 80),
        ("{preset: strict, rules: {text-too-long: {description: 1200}}}", 1200),
    ],
)
def test_a_length_limit_holds_to_the_character(project, config, limit):
    tools = [markup(f"hold_{extra}() {'a' * (limit + extra)}") for extra in (0, 1)]
    found = findings(project.write({".webmcp-lint.yaml": config}), "text-too-long", *tools)
    assert [finding.tool for finding in found] == ["hold_1"]
