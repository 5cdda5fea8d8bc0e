"""--pipeline python:examples/pipeline/pipelines/as_object.py:pipeline"""

from grep_qa import answer_query


def pipeline(request):
    return answer_query(request.query, request.mode, request.repo_path)
