"""The supervisor process, and the Linux mechanisms with which it confines and traces a job.

In a container this code runs on the image's own `python3`. So it, and the modules that it imports
(`containers._SUPERVISOR_SOURCES`), use only the standard library and the syntax of Python 3.11.
"""
