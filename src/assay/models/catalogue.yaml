# Prices are US dollars per million tokens. `date` is the day on which the source was read.
channels:
  openai:
    adapter: openai
    base_url: https://api.openai.com/v1
    key_env: OPENAI_API_KEY
    max_tokens_field: max_completion_tokens
  openrouter:
    adapter: openai
    base_url: https://openrouter.ai/api/v1
    key_env: OPENROUTER_API_KEY
  yandex:
    adapter: yandex
    base_url: https://llm.api.cloud.yandex.net/foundationModels/v1
    key_env: YANDEX_API_KEY
    folder_env: YANDEX_FOLDER_ID
    concurrency: 10
  gigachat:
    adapter: gigachat
    base_url: https://api.giga.chat/v1
    auth_url: https://ngw.devices.sberbank.ru:9443/api/v2/oauth
    key_env: GIGACHAT_CREDENTIALS
    concurrency: 1
  ollama: {adapter: openai, base_url: "http://127.0.0.1:11434/v1"}
  llamacpp: {adapter: openai, base_url: "http://127.0.0.1:8080/v1"}
  vllm: {adapter: openai, base_url: "http://127.0.0.1:8000/v1"}
  mock: {adapter: mock}

models:
  gpt-5.4-mini:
    name: GPT-5.4 mini
    vendor: OpenAI
    parameters: {temperature: null, max_tokens: 32768}
    channels:
      openai:
        id: gpt-5.4-mini
        price:
          <<: &read {date: 2027-01-03, source: "pydantic/genai-prices 0.4.2"}
          input: 0.75
          cached_input: 0.075
          output: 4.5
      openrouter:
        id: openai/gpt-5.4-mini
        price: {<<: *read, input: 0.75, cached_input: 0.075, output: 4.5}
  gpt-5-mini:
    name: GPT-5 mini
    vendor: OpenAI
    parameters: {temperature: null, max_tokens: 32768}
    channels:
      openai:
        id: gpt-5-mini
        price: {<<: *read, input: 0.25, cached_input: 0.025, output: 2}
      openrouter:
        id: openai/gpt-5-mini
        price: {<<: *read, input: 0.25, cached_input: 0.025, output: 2}
  gpt-4.1:
    name: GPT-4.1
    vendor: OpenAI
    channels:
      openai:
        id: gpt-4.1
        price: {<<: *read, input: 2, cached_input: 0.5, output: 8}
      openrouter:
        id: openai/gpt-4.1
        price: {<<: *read, input: 2, cached_input: 0.5, output: 8}
  gpt-4.1-mini:
    name: GPT-4.1 mini
    vendor: OpenAI
    channels:
      openai:
        id: gpt-4.1-mini
        price: {<<: *read, input: 0.4, cached_input: 0.1, output: 1.6}
      openrouter:
        id: openai/gpt-4.1-mini
        price: {<<: *read, input: 0.4, cached_input: 0.1, output: 1.6}
  claude-opus-5.6:
    name: Claude Opus 5.6
    vendor: Anthropic
    parameters: {temperature: null, max_tokens: 32768}
    channels:
      openrouter:
        id: anthropic/claude-opus-5.6
        price: {<<: *read, input: 4, cached_input: 0.2, output: 20}
  claude-sonnet-5.6:
    name: Claude Sonnet 5.6
    vendor: Anthropic
    parameters: {temperature: null, max_tokens: 32768}
    channels:
      openrouter:
        id: anthropic/claude-sonnet-5.6
        price: {<<: *read, input: 2, cached_input: 0.1, output: 10}
  claude-haiku-4.5:
    name: Claude Haiku 4.5
    vendor: Anthropic
    channels:
      openrouter:
        id: anthropic/claude-haiku-4.5
        price: {<<: *read, input: 1, cached_input: 0.1, output: 5}
  gemini-3.5-flash:
    name: Gemini 3.5 Flash
    vendor: Google
    parameters: {max_tokens: 32768}
    channels:
      openrouter:
        id: google/gemini-3.5-flash
        price: {<<: *read, input: 1.5, cached_input: 0.15, output: 9}
  gemini-3.5-flash-lite:
    name: Gemini 3.5 Flash Lite
    vendor: Google
    parameters: {max_tokens: 32768}
    channels:
      openrouter:
        id: google/gemini-3.5-flash-lite
        price: {<<: *read, input: 0.3, cached_input: 0.03, output: 2.5}
  deepseek-v4-pro:
    name: DeepSeek V4 Pro 0813
    vendor: DeepSeek
    parameters: {max_tokens: 32768}
    channels:
      openrouter:
        id: deepseek/deepseek-v4-pro-0813
        price: {<<: *read, input: 0.66, cached_input: 0.022, output: 1.98}
  qwen3-coder-plus:
    name: Qwen3 Coder Plus
    vendor: Alibaba
    channels:
      openrouter:
        id: qwen/qwen3-coder-plus
        price: {<<: *read, input: 0.65, cached_input: 0.13, output: 3.25}
  glm-5.4:
    name: GLM-5.4
    vendor: Z.ai
    parameters: {max_tokens: 32768}
    channels:
      openrouter:
        id: z-ai/glm-5.4
        price: {<<: *read, input: 1.4, cached_input: 0.26, output: 4.4}
  yandexgpt:
    name: YandexGPT Pro
    vendor: Yandex
    channels:
      yandex: {id: yandexgpt/latest}
  yandexgpt-lite:
    name: YandexGPT Lite
    vendor: Yandex
    channels:
      yandex: {id: yandexgpt-lite/latest}
  aliceai-llm:
    name: Alice AI LLM
    vendor: Yandex
    channels:
      yandex: {id: aliceai-llm/latest}
  gigachat-2:
    name: GigaChat 2
    vendor: Sber
    channels:
      gigachat: {id: GigaChat-2}
  gigachat-2-pro:
    name: GigaChat 2 Pro
    vendor: Sber
    channels:
      gigachat: {id: GigaChat-2-Pro}
  gigachat-2-max:
    name: GigaChat 2 Max
    vendor: Sber
    channels:
      gigachat: {id: GigaChat-2-Max}
  mock:
    name: Mock
    vendor: Assay
    channels:
      mock: {id: mock}
