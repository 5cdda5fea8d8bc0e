from model_server import clean_environment, create_client, protocol, server, start_server

__all__ = ["clean_environment", "create_client", "protocol", "server", "start_server"]
