# Without this, each step of a workflow waits on a poll.
history.transferProcessorMaxPollRPS:
  - value: 1000
frontend.enableServerVersionCheck:
  - value: false
