"""The API of evaluations: starting them, and reading the stored runs."""

from fastapi import APIRouter

router = APIRouter()
