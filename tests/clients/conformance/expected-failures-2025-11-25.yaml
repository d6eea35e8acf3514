# Each entry excuses one check of a scenario. Its other checks must pass.
server:
  # It needs the completions capability, which neither gateway advertises.
  - completion-complete:completion-complete

  # These call the suite's own test_* tools.
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  - tools-call-audio:tools-call-audio
  - tools-call-elicitation:tools-call-elicitation
  - tools-call-embedded-resource:tools-call-embedded-resource
  - tools-call-error:tools-call-error
  - tools-call-image:tools-call-image
  - tools-call-mixed-content:tools-call-mixed-content
  - tools-call-sampling:tools-call-sampling
  - tools-call-simple-text:tools-call-simple-text
  - tools-call-with-progress:tools-call-with-progress

  # These need the logging capability, which neither gateway advertises.
  - logging-set-level:logging-set-level
  - tools-call-with-logging:tools-call-with-logging

  # These get the suite's own test_* prompts.
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-with-image:prompts-get-with-image

  # These read the suite's own test:// resources.
  - resources-read-binary:resources-read-binary
  - resources-read-text:resources-read-text
  - resources-templates-read:resources-templates-read

  # These need resources.subscribe, which neither gateway advertises.
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe

  # It needs a session, which is optional and which neither gateway offers. The suite only warns.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
