"""What a hook's code does, found without running it.

`languages.read` picks a reader, and every reader reports in the terms of `facts`. A reader is
built in layers, each a subclass of the one before it:

    shell:                  reader, shell_words, shell_redirects, shell_flow, shell_utilities,
                            shell_commands
    Python and JavaScript:  reader, program_values, program_assignments, program_flow,
                            program_library, program_calls
"""
