"""The yardstick for the server's overhead: FastAPI with nothing to do."""

from fastapi import FastAPI

app = FastAPI()


@app.post("/empty")
def empty() -> dict:
    return {}


@app.post("/empty-async")
async def empty_async() -> dict:
    return {}
