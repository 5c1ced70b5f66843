The inspector waits.
- (questions)
* (where) "Where were you?"[] he asks.
    * * "At home."
        "Alone?"
    * * "At sea[."]," you say.
        - - - He writes it down.
    - - He turns the page.
* {where} [Ask for tea]
    There is none.
* -> out
- {questions < 3: -> questions}
+ Leave
- (out) That was {questions} rounds.
