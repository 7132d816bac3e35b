# Start `factrail serve` first. Add your own `models`, or pass `llm=` to LLMRails.
rails:
  config:
    fact_checking:
      parameters:
        endpoint: http://127.0.0.1:9000/alignscore_base
  output:
    flows:
      - check every answer
      - alignscore check facts
